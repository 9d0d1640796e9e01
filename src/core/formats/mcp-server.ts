// How an MCP server is named in ft.yaml, and the keys with which a step connects to one.
import * as z from "zod";
import { routesSchema } from "./routes.ts";
import { durationSchema, launchKeys, listOf, textMapSchema } from "./values.ts";

/** The first revision of MCP that has no `initialize`. */
export const STATELESS_REVISION = "2026-07-28";

/** Oldest first. They are dates, so they also compare as text. */
export const REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", STATELESS_REVISION] as const;

/** The rules of the protocol that ft holds every server to. docs/mcp-reference.md explains each. */
export const RULES = [
  "json-rpc",
  "message-schema",
  "stray-reply",
  "stdout-noise",
  "http-transport",
  "capability",
  "progress",
  "tool-list",
  "tool-schema",
  "unknown-tool",
  "input-schema",
  "structured-content",
] as const;

export type Rule = (typeof RULES)[number];

export const stepIdSchema = z
  .string()
  .regex(/^[A-Za-z][\w-]*$/, "use letters, digits, _ and -, starting with a letter");

const oauthSchema = z.strictObject({
  scope: z.string().optional().describe("Asks for this scope and no other, whatever the server wants."),
  claims: z.record(z.string(), z.unknown()).optional().describe("Replaces claims in the token of an `oauth` step."),
  grant: z.enum(["authorization_code", "client_credentials"]).optional(),
  clientId: z.string().min(1).optional().describe("A client that is registered already."),
  clientSecret: z.string().min(1).optional(),
  issuer: z.string().min(1).optional().describe("An authorisation server beyond loopback that ft may reach."),
});

export type OAuthOptions = z.infer<typeof oauthSchema>;

export const connectKeys = {
  ...launchKeys,
  command: launchKeys.command.optional().describe("Starts a stdio server."),
  url: z.string().min(1).optional().describe("Reaches an HTTP server."),
  headers: textMapSchema.optional().describe("Sent with each HTTP request."),
  transport: z.enum(["http", "sse"]).optional().describe("`sse` is the older HTTP+SSE transport."),
  oauth: z.union([z.boolean(), oauthSchema]).optional().describe("Gets a token when the server asks for one."),
  protocol: z.enum(REVISIONS).optional().describe("Speaks this revision and no other."),
  capabilities: z.record(z.string(), z.unknown()).optional().describe("Replaces those that ft would declare."),
};

const rootSchema = z.union([
  z.string().min(1),
  z.strictObject({ uri: z.string().min(1), name: z.string().optional() }),
]);

/** The keys that a named server and any `mcp` step may have. */
export const clientKeys = {
  roots: z.array(rootSchema).optional().describe("The client's roots: folders in the workspace, or URIs."),
  waive: listOf(z.enum(RULES)).optional().describe("Rules of the protocol whose breach does not fail the run."),
};

export type Refuse = (key: string, message: string) => void;

export const refuserIn =
  (context: z.core.$RefinementCtx): Refuse =>
  (key, message) =>
    context.addIssue({ code: "custom", path: [key], message });

/** `needs` gives, for a key, the keys of which one must stand beside it. */
export function refuseLoneKeys(options: object, needs: Record<string, string[]>, refuse: Refuse): void {
  for (const [key, others] of Object.entries(needs)) {
    if (key in options && !others.some((other) => other in options)) refuse(key, `needs ${others.join(" or ")}`);
  }
}

export const STDIO_KEYS = ["cwd", "env", "model"];
export const HTTP_KEYS = ["headers", "transport", "oauth"];

export const eachNeeds = (keys: string[], ...others: string[]) => Object.fromEntries(keys.map((key) => [key, others]));

const serverSchema = z
  .strictObject({
    ...connectKeys,
    ...clientKeys,
    http: z.string().startsWith("/").optional().describe("The command serves HTTP on $PORT, at this path."),
    fakes: z.record(stepIdSchema, routesSchema).optional().describe("Fake APIs, by id, that start before the server."),
    timeout: durationSchema.optional().describe("Deadline of its start."),
  })
  .superRefine((server, context) => {
    const refuse = refuserIn(context);
    if (!server.command === !server.url) refuse("command", "give either a command or a url");
    const needs = { ...eachNeeds([...STDIO_KEYS, "http"], "command"), ...eachNeeds(HTTP_KEYS, "url", "http") };
    refuseLoneKeys(server, needs, refuse);
  });

export const serversSchema = z.record(stepIdSchema, serverSchema);

export type NamedServer = z.infer<typeof serverSchema>;
