// Written by `plan-to-git init`. It forwards OpenCode's calls to plan-to-git, which decides what
// they mean. OpenCode 1 calls `server`, and OpenCode 2 calls `setup`. Both send the shapes of 1.
// Nothing here may throw, since OpenCode would fail the prompt or the tool.
import { spawn } from "node:child_process"
import { homedir } from "node:os"
import { resolve } from "node:path"

const { args, folder } = SETTINGS
const WAIT_MS = 2_000 // the longest that a prompt or a tool waits
const TIMEOUT_MS = 30_000 // the longest that plan-to-git runs, and that quitting waits
const TURN_MESSAGES = 100
const REVIEW_TOOL = "submit_plan"
const DIALOG_TOOLS = ["question", "plan_exit", REVIEW_TOOL]
const PATCH_HEADER = /^\*\*\* (?:Add File|Update File|Delete File|Move to): *(.+)$/gm

function runHook(payload) {
  const env = { ...process.env }
  // Windows needs no link to the binary, and may spell the variable otherwise.
  if (process.platform !== "win32") env.PATH = `${env.PATH}:${resolve(homedir(), folder)}`
  const stdio = ["pipe", "ignore", "ignore"]
  const options = { cwd: payload.directory, env, stdio, timeout: TIMEOUT_MS, windowsHide: true }
  return new Promise((done) => {
    const child = spawn("plan-to-git", args, options).on("error", done).on("exit", done)
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
}

function within(milliseconds, work) {
  let timer
  const deadline = new Promise((done) => (timer = setTimeout(done, milliseconds)))
  return Promise.race([work, deadline]).finally(() => clearTimeout(timer))
}

const guarded = (hook) => async (...call) => {
  try {
    await hook(...call)
  } catch {}
}

function editedFiles(tool, input) {
  if (["write", "edit", "multiedit"].includes(tool)) return [input.filePath ?? input.path]
  if (!["apply_patch", "patch"].includes(tool)) return []
  return Array.from(input.patchText.matchAll(PATCH_HEADER), (header) => header[1].trim())
}

function typedIn({ info, parts }) {
  const prompt = info.role === "user" ? parts.filter((part) => !part.synthetic) : []
  const inDialogs = parts.flatMap(({ answers, feedback, review }) => [answers, feedback, review])
  return [...prompt.map((part) => part.text), ...inDialogs]
}

// The words that may be the mark `#private`. plan-to-git tells the mark from code and links.
function marksIn(texts) {
  const words = texts.flat(Infinity).flatMap((text) => text?.split(/\s+/) ?? [])
  return words.filter((word) => /#private/i.test(word))
}

// What is known of each session. It is shared by all folders, as a subagent may work in another.
const states = new Map()

function stateOf(id) {
  if (!states.has(id)) {
    states.set(id, {
      busy: false,
      queued: new Set(), // the ids of the prompts that came while it was busy
      edits: [], // the files that it and its subagents have edited, and that are not sent yet
      marks: new Set(),
      lastRead: undefined, // the id of the last message that was searched for marks
      dialog: undefined, // the one that opened last
      command: undefined, // the slash command that writes the next prompt
    })
  }
  return states.get(id)
}

// Sends one folder's calls, in order. `host` hides the difference between OpenCode 1 and 2.
function forwarder(host) {
  const { directory, worktree } = host
  let queue = Promise.resolve()

  // Runs `work` with a session and the main session above it, after all earlier work.
  function enqueue(id, work) {
    const run = async () => {
      const session = await host.session(id)
      if (!host.owns(session)) return
      let main = session
      while (main.parentID) main = await host.session(main.parentID)
      await work(session, main)
    }
    queue = queue.then(() => within(TIMEOUT_MS, run())).catch(() => {})
    return within(WAIT_MS, queue)
  }

  // The latest messages, or all of them if some older ones have not been searched yet.
  async function unreadMessages(id) {
    const state = stateOf(id)
    let messages = await host.messages(id, TURN_MESSAGES)
    if (messages.length >= TURN_MESSAGES && !messages.some(({ info }) => info.id === state.lastRead)) {
      messages = await host.messages(id)
    }
    state.lastRead = messages.at(-1)?.info.id
    for (const { info } of messages) info.queued = state.queued.has(info.id)
    return messages
  }

  async function marksOf(main, typed) {
    const { marks } = stateOf(main.id)
    for (const mark of marksIn(typed)) marks.add(mark)
    return host.withEarlierMarks(main, [...marks])
  }

  function forward(id, call, typed = []) {
    return enqueue(id, async (session, main) => {
      const read = await unreadMessages(id)
      const marks = await marksOf(main, [typed, read.map(typedIn)])
      if (session !== main) return
      const messages = read.slice(-TURN_MESSAGES)
      const edits = stateOf(id).edits.splice(0)
      await runHook({ directory, worktree, session, messages, marks, edits, ...call })
    })
  }

  return {
    forward,
    prompt(id, message, parts) {
      const state = stateOf(id)
      const { busy, command } = state
      state.command = undefined
      if (busy) state.queued.add(message.id)
      return enqueue(id, async (session, main) => {
        const marks = await marksOf(main, typedIn({ info: { role: "user" }, parts }))
        if (session !== main) return
        const output = { message: { agent: message.agent ?? session.agent ?? "build" }, parts }
        await runHook({ directory, worktree, session, marks, hook: "chat.message", output, busy, command })
      })
    },
    beforeTool(id, tool, args) {
      if (tool === REVIEW_TOOL) return forward(id, { hook: "tool.execute.before", input: { tool, args } })
    },
    afterTool(id, tool, args, output) {
      if (DIALOG_TOOLS.includes(tool)) {
        const call = { hook: "tool.execute.after", input: { tool, args }, output, asked: stateOf(id).dialog }
        return forward(id, call, tool === REVIEW_TOOL ? output.output : output.metadata?.answers)
      }
      const files = editedFiles(tool, args).map((file) => resolve(directory, file))
      if (files.length) enqueue(id, (_, main) => stateOf(main.id).edits.push(...files))
    },
    turnEnd(id) {
      stateOf(id).busy = false
      forward(id, { hook: "event", event: { type: "session.idle" } })
    },
    undo: (id) => forward(id, { hook: "event", event: { type: "session.updated" } }),
    finish: () => within(TIMEOUT_MS, queue),
  }
}

// OpenCode 1

// Leaves out attachments, and what tools were given and printed.
function partOf1({ type, text, synthetic, ignored, tool, state }) {
  const answers = tool === "question" ? state.metadata?.answers : undefined
  const review = tool === REVIEW_TOOL ? state.output : undefined
  const feedback = state?.error?.match(/^The user rejected .*? feedback: (.*)/s)?.[1]
  return { type, text, synthetic, ignored, tool, answers, review, feedback }
}

const messageOf1 = ({ info: { id, role, agent, summary, error }, parts }) => ({
  info: { id, role, agent, summary: summary === true, error: error?.name },
  parts: parts.map(partOf1),
})

async function server({ client, directory, worktree }) {
  const calls = forwarder({
    directory,
    worktree,
    session: async (id) => (await client.session.get({ path: { id } })).data,
    owns: () => true,
    async messages(id, limit) {
      return (await client.session.messages({ path: { id }, query: { limit } })).data.map(messageOf1)
    },
    // A compaction deletes no message, and a fork copies them.
    withEarlierMarks: (_, marks) => marks,
  })

  function onEvent({ event }) {
    const { type, properties } = event
    const id = properties.sessionID
    if (type === "session.status") stateOf(id).busy = properties.status.type !== "idle"
    if (type === "session.idle") calls.turnEnd(id)
    if (type === "session.updated" && properties.info.revert) calls.undo(properties.info.id)
    if (type === "question.asked") stateOf(id).dialog = properties
    if (type === "question.asked" || type === "question.replied") {
      calls.forward(id, { hook: "event", event, asked: stateOf(id).dialog })
    }
  }

  return {
    "command.execute.before": guarded(({ sessionID, command }) => (stateOf(sessionID).command = command)),
    "chat.message": guarded(({ sessionID }, { message, parts }) => calls.prompt(sessionID, message, parts.map(partOf1))),
    "tool.execute.before": guarded(({ sessionID, tool }, { args }) => calls.beforeTool(sessionID, tool, args)),
    "tool.execute.after": guarded(({ sessionID, tool, args }, output) => calls.afterTool(sessionID, tool, args, output)),
    event: guarded(onEvent),
    // OpenCode does not wait for `event`, but it does wait for this.
    dispose: calls.finish,
  }
}

// OpenCode 2

const textOf = (content = []) => (typeof content === "string" ? content : content.map((it) => it.text).join("\n"))

function partOf2({ type, text, name: tool, state }) {
  const answers = tool === "question" ? state.metadata?.answers : undefined
  const review = tool === REVIEW_TOOL ? textOf(state.content) : undefined
  const isRefusal = state?.error?.type === "permission.rejected" || tool === "question"
  return { type, text, tool, answers, review, feedback: isRefusal ? state.error?.message : undefined }
}

function messagesOf2({ id, type, text, agent = "", error, content }) {
  switch (type) {
    case "user":
      return [{ info: { id, role: "user", agent }, parts: [{ type: "text", text }] }]
    case "assistant":
      return [{ info: { id, role: "assistant", agent, error: error?.type }, parts: content.map(partOf2) }]
    case "compaction":
      return [{ info: { id, role: "assistant", agent, summary: true }, parts: [] }]
    // A subagent in the background starts a turn without a prompt, so a pause stands for one.
    case "idle":
      return [{ info: { id, role: "user", agent }, parts: [] }]
    default:
      return []
  }
}

async function setup({ location, session: sessions, tool, event, storage }) {
  // OpenCode 1 calls this too, without any sessions.
  if (!sessions?.hook) return
  const get = (sessionID) => sessions.get({ sessionID })
  const calls = forwarder({
    directory: location.directory,
    worktree: location.project.directory,
    session: get,
    // Each folder's plugin gets the events of all folders.
    owns: (session) => session.location.directory === location.directory,
    async messages(sessionID) {
      const messages = await sessions.context({ sessionID })
      const end = messages.findLastIndex(({ type }) => type === "assistant" || type === "user" || type === "compaction")
      return messages.slice(0, end + 1).flatMap(messagesOf2)
    },
    // A plugin is shown no message from before a compaction, so marks are kept in OpenCode's store.
    async withEarlierMarks(session, marks) {
      const all = new Set(marks)
      for (let id = session.id; id; id = await get(id).then((it) => it.fork?.sessionID, () => undefined)) {
        for (const mark of (await storage.get(id)) ?? []) all.add(mark)
      }
      if (all.size) await storage.set(session.id, [...all])
      return [...all]
    },
  })

  function onPrompt({ sessionID, messageID, prompt }) {
    return calls.prompt(sessionID, { id: messageID }, [{ type: "text", text: prompt.text }])
  }

  function afterTool({ sessionID, tool, input, result }) {
    if (!result) return
    return calls.afterTool(sessionID, tool, input, { output: textOf(result.content), metadata: result.metadata })
  }

  function onEvent({ type, data }) {
    if (type === "session.execution.started") stateOf(data.sessionID).busy = true
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) calls.turnEnd(data.sessionID)
    if (type === "session.revert.staged") calls.undo(data.sessionID)
  }

  await sessions.hook("prompt", guarded(onPrompt))
  await tool.hook("execute.before", guarded(({ sessionID, tool, input }) => calls.beforeTool(sessionID, tool, input)))
  await tool.hook("execute.after", guarded(afterTool))
  const subscription = new AbortController()
  const listen = guarded(async () => {
    for await (const next of event.subscribe({ signal: subscription.signal })) guarded(onEvent)(next)
  })
  listen()
  return () => {
    subscription.abort()
    return calls.finish()
  }
}

export default { id: "plan-to-git", server, setup }
