import * as z from "zod";
import { defineTool } from "./tool.ts";

export const toolSearch = defineTool({
  name: "tool_search",
  description: "Find deferred tools by name or purpose. Gives their schemas, and adds them to your tools.",
  effect: "internal",
  mainOnly: true,
  input: z.object({ query: z.string().min(1) }),
  subject: (input) => input.query,
  async run({ query }, { agent: { tools, session } }) {
    const words = query.toLowerCase().split(/[\s,]+/);
    const specs = await Promise.all(tools.all.filter((tool) => tool.deferred).map((tool) => tool.spec(session)));
    const found = specs.filter(({ name, description }) => {
      const text = `${name} ${description}`.toLowerCase();
      return words.includes(name) || words.every((word) => text.includes(word));
    });
    for (const { name } of found) tools.reveal(name);
    return found.length > 0 ? JSON.stringify(found, null, 2) : "No matching deferred tools found.";
  },
});
