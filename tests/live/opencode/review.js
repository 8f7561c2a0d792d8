// A review plugin for both lines of OpenCode. Its user refuses a fixed window, and approves the rest.
const description = "Shows a plan to the user"
const plan = { type: "string" }
const review = ({ plan }) => (plan.includes("fixed window") ? "YOUR PLAN WAS NOT APPROVED.\n\nNo." : "Plan approved!")

export default {
  id: "review",
  server: async () => ({ tool: { submit_plan: { description, args: { plan }, execute: async (input) => review(input) } } }),
  async setup({ tool }) {
    const input = { type: "object", properties: { plan } }
    const execute = async (given) => ({ content: review(given) })
    await tool?.transform((tools) => tools.add({ name: "submit_plan", description, input, execute, options: { codemode: false } }))
  },
}
