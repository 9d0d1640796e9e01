import type { AgentType } from "../project/agent-types.ts";
import { paragraphs } from "../support/text.ts";
import type { CallContext } from "../tools/tool.ts";
import { type Agent, Context } from "./agent.ts";
import { environmentSection } from "./system-prompt.ts";
import { isListed, Toolbox } from "./toolbox.ts";
import { runTurn } from "./turn.ts";

interface Assignment {
  type: AgentType;
  description: string;
  prompt: string;
}

/** Runs a task in a fresh context, with some of the parent's tools and the parent's permissions and budget. */
export async function runSubAgent({ type, description, prompt }: Assignment, caller: CallContext): Promise<string> {
  const { agent: parent, signal, callId } = caller;
  const { session } = parent;
  const inherited = parent.tools.all.filter((tool) => !tool.mainOnly && !isListed(tool, type.withheld ?? []));
  const agent: Agent = {
    session,
    tools: new Toolbox(inherited, type.tools, parent.tools),
    emit: (event) => parent.emit({ ...event, parent: callId }),
    seenFiles: new Map(),
    context: new Context(),
    systemPrompt: async () => paragraphs(type.body, environmentSection(session.paths)),
  };
  let outcome: "completed" | "stopped" = "stopped";
  parent.emit({ type: "sub-agent-start", name: type.name, description });
  try {
    const { text, overrun } = await runTurn(agent, prompt, signal);
    if (!overrun) outcome = "completed";
    return paragraphs(text, overrun?.message) || "(The sub-agent gave no answer.)";
  } finally {
    parent.emit({ type: "sub-agent-end", name: type.name, outcome });
  }
}
