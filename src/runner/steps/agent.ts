import * as z from "zod";
import type { Session } from "../drivers/session.ts";
import { type Waiting, waitingShape } from "../drivers/waiting.ts";
import type { StepKind } from "../scenario/step-kind.ts";
import { pagesStep } from "./pages.ts";

const NAMED_KEYS: Record<string, string> = {
  enter: "\r",
  tab: "\t",
  escape: "\x1b",
  backspace: "\x7f",
  space: " ",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
};

const keySchema = z
  .string()
  .regex(
    new RegExp(`^(.|ctrl\\+[a-z]|${Object.keys(NAMED_KEYS).join("|")})$`),
    `write one character, ctrl+ and a letter, or one of: ${Object.keys(NAMED_KEYS).join(", ")}`,
  );

const codeOfKey = (key: string) =>
  key.startsWith("ctrl+") ? String.fromCharCode(key.charCodeAt(5) & 0x1f) : (NAMED_KEYS[key] ?? key);

const textSchema = z.union([z.string(), z.number().transform(String)]);
const signalSchema = z.enum(["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL", "SIGUSR1", "SIGUSR2"]);

/** A step that takes one value, alone or beside the waiting options. */
const valueOrMap = <Key extends string, Value>(key: Key, value: z.ZodType<Value>) =>
  z.union([
    value.transform((given) => ({ [key]: given })),
    z.strictObject({ [key]: value, ...waitingShape }),
  ]) as unknown as z.ZodType<Record<Key, Value> & Waiting>;

function inputStep<Options extends Waiting>(
  schema: z.ZodType<Options>,
  act: (session: Session, options: Options) => void,
): StepKind<Options> {
  return {
    schema,
    async run(options, context) {
      const { driveAgent } = await import("../drivers/driver.ts");
      return driveAgent((session) => act(session, options), options, context);
    },
  };
}

const startSchema = z.strictObject({
  args: z.array(textSchema).optional().describe("Added to the target's command."),
  env: z.record(z.string(), textSchema).optional().describe("Variables added to its environment."),
  cwd: z.string().optional().describe("Where it runs, from the workspace."),
  ...waitingShape,
});

const agent: StepKind<z.infer<typeof startSchema>> = {
  schema: startSchema,
  run: async (options, context) => (await import("../drivers/driver.ts")).startAgent(options, context),
};

export const agentSteps: Record<string, StepKind> = {
  agent,
  type: inputStep(valueOrMap("text", textSchema), (session, { text }) => session.type(text)),
  press: inputStep(valueOrMap("key", keySchema), (session, { key }) =>
    session.send((terminal) => terminal.write(codeOfKey(key))),
  ),
  signal: inputStep(valueOrMap("name", signalSchema), (session, { name }) =>
    session.send((terminal) => terminal.signal(name)),
  ),
  wait: inputStep(z.strictObject(waitingShape), () => {}),
  pages: pagesStep,
};
