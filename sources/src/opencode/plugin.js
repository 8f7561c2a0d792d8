// Written by `plan-to-git init`. It forwards OpenCode's calls to plan-to-git, and decides nothing.
// Nothing here may throw, since OpenCode would fail the prompt or the tool.
import { spawn } from "node:child_process"
import { delimiter } from "node:path"

const { args, folder } = SETTINGS
const WAIT_MS = 2_000 // the longest that a prompt or a tool waits
const TIMEOUT_MS = 30_000 // the longest that plan-to-git runs, and that quitting waits
const TURN_MESSAGES = 100

function runHook(payload) {
  const env = { ...process.env }
  if (folder) env.PATH = `${env.PATH}${delimiter}${folder}`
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

// Leaves out attachments, and what tools were given and printed.
const slimPart = ({ type, text, synthetic, ignored, tool }) => ({ type, text, synthetic, ignored, tool })
const slimMessage = ({ info: { id, role, agent, time, summary, error }, parts }) => ({
  info: { id, role, agent, time, summary: summary === true, error: error?.name },
  parts: parts.map(slimPart),
})

export const PlanToGit = async ({ client, directory, worktree }) => {
  const dialogs = new Map() // by session, the dialog that opened last
  const commands = new Map() // by session, the slash command that writes the next prompt
  let queue = Promise.resolve()

  // Sends the calls in order, each with its session and that many of the latest messages.
  function forward(id, limit, call) {
    const send = async () => {
      const session = (await client.session.get({ path: { id } })).data
      const latest = limit ? (await client.session.messages({ path: { id }, query: { limit } })).data : []
      await runHook({ directory, worktree, session, messages: latest.map(slimMessage), ...call })
    }
    queue = queue.then(() => within(TIMEOUT_MS, send())).catch(() => {})
    return within(WAIT_MS, queue)
  }

  const hooks = {
    "command.execute.before": ({ sessionID, command }) => commands.set(sessionID, command),
    "chat.message": ({ sessionID }, { message, parts }) => {
      const command = commands.get(sessionID)
      commands.delete(sessionID)
      const output = { message: { agent: message.agent }, parts: parts.map(slimPart) }
      return forward(sessionID, 1, { hook: "chat.message", input: { sessionID }, output, command })
    },
    "tool.execute.after": (input, output) => {
      if (input.tool !== "question" && input.tool !== "plan_exit") return
      const asked = dialogs.get(input.sessionID)
      return forward(input.sessionID, 1, { hook: "tool.execute.after", input, output, asked })
    },
    event: ({ event }) => {
      const { type, properties } = event
      if (type === "question.asked") dialogs.set(properties.sessionID, properties)
      if (type === "question.asked" || type === "question.replied") {
        forward(properties.sessionID, 0, { hook: "event", event, asked: dialogs.get(properties.sessionID) })
      } else if (type === "session.idle") {
        forward(properties.sessionID, TURN_MESSAGES, { hook: "event", event })
      } else if (type === "session.updated" && properties.info.revert) {
        forward(properties.info.id, TURN_MESSAGES, { hook: "event", event })
      }
    },
    // OpenCode does not wait for `event`, but it does wait for this.
    dispose: () => within(TIMEOUT_MS, queue),
  }

  const guarded = (hook) => async (...call) => {
    try {
      await hook(...call)
    } catch {}
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guarded(hook)]))
}
