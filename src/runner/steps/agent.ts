import * as z from "zod";
import type { Target } from "../../core/formats/target.ts";
import { textMapSchema } from "../../core/formats/values.ts";
import { mergeEnvironments, programOf, readAgentCommand } from "../drivers/agent-command.ts";
import { AGENT_STATES, type Input, NAMED_KEYS } from "../drivers/driver.ts";
import { Session } from "../drivers/session.ts";
import { type Waiting, waitingShape } from "../drivers/waiting.ts";
import { StepFailure } from "../process/failure.ts";
import type { Job } from "../scenario/job.ts";
import { modelForStep } from "../scenario/model.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { defineStep, type Show, type StepContext } from "../scenario/step-kind.ts";
import { requireTarget } from "../scenario/target.ts";
import { commandLine, modelCalls, modelTexts, trafficShape } from "./shared-evidence.ts";
import { writeStep } from "./workspace.ts";

const keySchema = z
  .string()
  .regex(
    new RegExp(`^(.|ctrl\\+[a-z]|${Object.keys(NAMED_KEYS).join("|")})$`),
    `write one character, ctrl+ and a letter, or one of: ${Object.keys(NAMED_KEYS).join(", ")}`,
  );

const signalSchema = z.enum(["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL", "SIGUSR1", "SIGUSR2"]);

/** A step that takes one value, alone or beside the waiting options. */
const valueOrMap = <Key extends string, Value>(key: Key, value: z.ZodType<Value>) =>
  z.union([
    value.transform((given) => ({ [key]: given })),
    z.strictObject({ [key]: value, ...waitingShape }),
  ]) as unknown as z.ZodType<Record<Key, Value> & Waiting>;

const startSchema = z.strictObject({
  args: z.array(z.string()).optional().describe("Added to the target's command."),
  env: textMapSchema.optional().describe("Variables added to its environment."),
  cwd: z.string().optional().describe("Where it runs, from the workspace."),
  ...waitingShape,
});

const evidence = z.object({
  reached: z.boolean().optional(),
  state: z.enum(AGENT_STATES),
  exitCode: z.int().optional(),
  output: z.string(),
  questions: z.array(z.object({ text: z.string(), answer: z.string().optional() })),
  ...trafficShape,
});

const show: Show<unknown, z.infer<typeof evidence>> = (stored, { later }) => ({
  printed: { output: stored.output },
  recorded: [["questions", stored.questions], ...modelTexts(stored)],
  calls: modelCalls(stored, later),
  screen: "screen" in stored ? stored.screen : undefined,
});

/** Starts the agent, after ending the one before it. */
const agent = defineStep({
  schema: startSchema,
  evidence,
  describe: ({ args = [] }) => commandLine(args),
  show,
  async run(options, context) {
    const { scenario, signal } = context;
    const { job, processes, lookup } = scenario;
    const target = requireTarget(scenario.job);
    const { startLineDriver } = await import("../drivers/line-driver.ts");
    const model = await modelForStep(context, target.kinds);
    const slot = scenario.shared(createAgentSlot);
    await closeAgent(slot, scenario);
    await writeStep.run(scenario.expand(target.files ?? {}), context);
    const command = job.agent
      ? readAgentCommand(job.agent, [job.context.cwd, job.checkout], lookup, job.context.env)
      : programOf(target.command, lookup);
    const layers = [scenario.expand(target.env), command.env, options.env, model.env(job.settings.backend)];
    const argv = [...command.argv, ...(options.args ?? [])];
    const program = { argv, cwd: options.cwd, env: mergeEnvironments(processes.env, ...layers) };
    model.journal.forgetHistory();
    slot.session = new Session(await startLineDriver({ processes, program, target, model }), model, target.patience);
    slot.lastStep = context;
    await awaitStart(slot.session, target, context);
    return slot.session.settle(options, signal);
  },
});

/** A step that sends the running agent one input, or none, and then waits. */
const inputStep = <Options extends Waiting>(schema: z.ZodType<Options>, inputOf?: (options: Options) => Input) =>
  defineStep({
    schema,
    evidence,
    describe: (options) => Object.values(inputOf?.(options) ?? {}).join(),
    show,
    async run(options, context) {
      await modelForStep(context, requireTarget(context.scenario.job).kinds);
      const slot = context.scenario.shared(createAgentSlot);
      const { session } = slot;
      if (!session) throw new StepFailure("blocked", "no agent is running; put an `agent` step before this one");
      slot.lastStep = context;
      if (inputOf) session.send(inputOf(options));
      return session.settle(options, context.signal);
    },
  });

export const agentSteps = {
  agent,
  type: inputStep(valueOrMap("text", z.string()), ({ text }) => ({ text })),
  press: inputStep(valueOrMap("key", keySchema), ({ key }) => ({ key })),
  signal: inputStep(valueOrMap("name", signalSchema), ({ name }) => ({ signal: name })),
  wait: inputStep(z.strictObject(waitingShape)),
};

/** The scenario's one running agent, and the last step that drove it. */
interface AgentSlot {
  session?: Session;
  lastStep?: StepContext;
}

function createAgentSlot(scenario: Scenario): AgentSlot {
  const slot: AgentSlot = {};
  scenario.beforeShutDown(() => closeAgent(slot, scenario));
  return slot;
}

async function closeAgent({ session, lastStep }: AgentSlot, scenario: Scenario): Promise<void> {
  const death = await session?.close();
  if (!death) return;
  const problem = `the agent exited with ${death.exitCode} after step ${lastStep?.id}`;
  scenario.crashLater(death.evidence, problem, lastStep?.allowed);
}

/** For each job: true once the agent has started, and false while it has only failed to. */
const hasStarted = new WeakMap<Job, boolean>();

/** If the agent hung at each start so far, it gets a fifth of the time: every scenario would otherwise wait in full. */
async function awaitStart(session: Session, { startTimeout }: Target, { scenario: { job }, signal }: StepContext) {
  try {
    await session.awaitStart(hasStarted.get(job) === false ? startTimeout / 5 : startTimeout, signal);
    hasStarted.set(job, true);
  } catch (error) {
    if (!hasStarted.has(job) && !signal.aborted) hasStarted.set(job, false);
    throw error;
  }
}
