import * as z from "zod";
import { hasOneBody, messageShape, ONE_BODY } from "../../core/formats/routes.ts";
import { textMapSchema } from "../../core/formats/values.ts";
import { messageOf } from "../../util/errors.ts";
import { StepFailure } from "../process/failure.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { readBody, writeMessage } from "./http-message.ts";

const schema = z.preprocess(
  (given) => (typeof given === "string" ? { url: given } : given),
  z
    .strictObject({
      url: z.string().min(1),
      method: z
        .string()
        .regex(/^[A-Z]+$/, "write the method in capitals, such as POST")
        .optional()
        .describe("The default is GET, or POST with a body."),
      query: textMapSchema.optional().describe("Added to the URL."),
      ...messageShape,
    })
    .refine(hasOneBody, ONE_BODY),
);

const methodOf = ({ method, json, body }: z.infer<typeof schema>) =>
  method ?? (json === undefined && body === undefined ? "GET" : "POST");

/** Sends one request as it is written: it follows no redirect and asks for no compression. */
export const httpStep = defineStep({
  schema,
  expandsItself: true,
  timeout: 60_000,
  evidence: z.object({
    status: z.int(),
    headers: z.record(z.string(), z.unknown()),
    body: z.string(),
    json: z.unknown().optional(),
  }),
  describe: (options) => `${methodOf(options)} ${options.url}`,
  show: ({ status, headers, body }) => ({ printed: { body }, recorded: Object.entries({ status, headers }) }),
  async run(options, { scenario, signal }) {
    const address = scenario.expand(options.url);
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) throw new StepFailure("blocked", `"${address}" is not an HTTP URL`);
    for (const [name, value] of Object.entries(scenario.expand(options.query ?? {})))
      url.searchParams.append(name, value);
    const message = writeMessage(options, scenario.lookup);
    const { default: undici } = await import("undici");
    const dispatcher = (await import("../scenario/http-agent.ts")).httpAgentOn(scenario.network);
    const failure = (error: unknown, what: string, evidence = {}) =>
      signal.aborted
        ? new StepFailure("timeout", what, evidence)
        : new StepFailure("crash", `${what}: ${messageOf(error)}`, evidence);
    try {
      const response = await undici
        .request(url, { method: methodOf(options), ...message, dispatcher, signal })
        .catch((error) => {
          throw failure(error, `${url.origin} gave no answer`);
        });
      const { broke, ...content } = await readBody(response.body);
      const evidence = { status: response.statusCode, headers: { ...response.headers }, ...content };
      if (broke) throw failure(broke, "the answer did not come to its end", evidence);
      return evidence;
    } finally {
      await dispatcher.destroy();
    }
  },
});
