import * as z from "zod";
import { KEY_HELP, KEY_PATTERN } from "../../core/formats/keys.ts";
import type { DriverName } from "../../core/formats/settings.ts";
import { MEANINGS, type Meaning, type Target } from "../../core/formats/target.ts";
import { AGENT_STATES, type Input, type StartDriver } from "../drivers/driver.ts";
import { Session } from "../drivers/session.ts";
import { type Waiting, waitingShape } from "../drivers/waiting.ts";
import { StepFailure } from "../process/failure.ts";
import type { Job } from "../scenario/job.ts";
import { modelForStep, noteOpenDialog } from "../scenario/model.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { defineStep, type Show, type StepContext } from "../scenario/step-kind.ts";
import { requireTarget } from "../scenario/target.ts";
import { prepareAgent, startShape } from "./prepare-agent.ts";
import { commandLine, modelCalls, modelTexts, trafficShape } from "./shared-evidence.ts";

const keySchema = z
  .string()
  .refine((key) => KEY_PATTERN.test(key) || MEANINGS.includes(key as Meaning), `${KEY_HELP}, ${MEANINGS.join(", ")}`);

const signalSchema = z.enum(["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL", "SIGUSR1", "SIGUSR2"]);

/** A step that takes one value, alone or beside the waiting options. */
const valueOrMap = <Key extends string, Value>(key: Key, value: z.ZodType<Value>) =>
  z.union([
    value.transform((given) => ({ [key]: given })),
    z.strictObject({ [key]: value, ...waitingShape }),
  ]) as unknown as z.ZodType<Record<Key, Value> & Waiting>;

const startSchema = z.strictObject({ ...startShape, ...waitingShape });

const evidence = z.object({
  reached: z.boolean().optional(),
  state: z.enum(AGENT_STATES),
  exitCode: z.int().optional(),
  output: z.string(),
  unmasked: z.string().optional(),
  screen: z.string().optional(),
  title: z.string().optional(),
  questions: z.array(z.object({ text: z.string(), unmasked: z.string().optional(), answer: z.string().optional() })),
  ...trafficShape,
});

const show: Show<unknown, z.infer<typeof evidence>> = (stored, { later }) => ({
  printed: { output: stored.output },
  recorded: [["questions", stored.questions], ...modelTexts(stored)],
  calls: modelCalls(stored, later),
  screen: "screen" in stored ? stored.screen : undefined,
});

const DRIVERS: Record<DriverName, () => Promise<StartDriver>> = {
  line: async () => (await import("../drivers/line-driver.ts")).startLineDriver,
  screen: async () => (await import("../drivers/screen-driver.ts")).startScreenDriver,
  headless: async () => (await import("../drivers/headless-driver.ts")).startHeadlessDriver,
};

/** Starts the agent, after ending the one before it. */
const agent = defineStep({
  schema: startSchema,
  evidence,
  describe: ({ args = [], mode, resume }) => [mode, resume && "resume", commandLine(args)].filter(Boolean).join(" "),
  show,
  async run(options, context) {
    const { scenario, signal } = context;
    const { job, processes } = scenario;
    const target = requireTarget(job);
    const { driver = "line" } = job.settings;
    const start = await DRIVERS[driver]();
    const model = await modelForStep(context, target.kinds);
    const slot = scenario.shared(createAgentSlot);
    await closeAgent(slot, scenario, options.resume ? signal : undefined);
    const { program, expanded } = await prepareAgent(context, target, options, model);
    model.journal.forgetHistory();
    const started = await start({ processes, program, target: expanded, model, resume: options.resume ?? false });
    slot.session = new Session(started, model, target.patience);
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

async function closeAgent({ session, lastStep }: AgentSlot, scenario: Scenario, letSave?: AbortSignal): Promise<void> {
  if (lastStep && session?.driver.state === "question") noteOpenDialog(scenario, lastStep.id);
  const death = await session?.close(letSave);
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
