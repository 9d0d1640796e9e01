// What a message must look like. The SDK's schemas serve every revision alike, so the differences are added here.
import * as spec from "@modelcontextprotocol/core";
import * as z from "zod";
import { STATELESS_REVISION } from "../../core/formats/mcp-server.ts";
import { isRecord } from "../../util/json.ts";
import { listed, shorten } from "../../util/text.ts";
import type { Fields } from "./wire.ts";

const RESULTS = new Map<string, z.ZodType>([
  ["initialize", spec.InitializeResultSchema],
  ["server/discover", spec.DiscoverResultSchema],
  ["tools/list", spec.ListToolsResultSchema],
  ["tools/call", spec.CallToolResultSchema.extend({ content: z.array(spec.ContentBlockSchema) })],
  ["prompts/list", spec.ListPromptsResultSchema],
  ["prompts/get", spec.GetPromptResultSchema],
  ["resources/list", spec.ListResourcesResultSchema],
  ["resources/templates/list", spec.ListResourceTemplatesResultSchema],
  ["resources/read", spec.ReadResourceResultSchema],
  ["completion/complete", spec.CompleteResultSchema],
  ["subscriptions/listen", spec.SubscriptionsListenResultSchema],
  ["tasks/get", spec.GetTaskResultSchema],
  ["tasks/list", spec.ListTasksResultSchema],
  ["tasks/cancel", spec.CancelTaskResultSchema],
]);

const FROM_SERVER = new Map<string, z.ZodType>(
  [
    ...spec.ServerNotificationSchema.options,
    ...spec.ServerRequestSchema.options,
    spec.TaskStatusNotificationSchema,
  ].map((schema) => [schema.shape.method.value, schema]),
);

/** The revision that brought each kind of content. */
const CONTENT_SINCE: Record<string, string> = { audio: "2025-03-26", resource_link: "2025-06-18" };

const CACHEABLE = /^(server\/discover|resources\/read|(tools|prompts|resources|resources\/templates)\/list)$/;
const cacheable = z.looseObject({ ttlMs: z.int().min(0), cacheScope: z.enum(["public", "private"]) });
const typed = z.looseObject({ resultType: z.string() });
const inputRequired = z
  .looseObject({
    inputRequests: z.record(z.string(), z.looseObject({ method: z.string() })).optional(),
    requestState: z.string().optional(),
  })
  .refine((result) => result.inputRequests || result.requestState !== undefined, "needs inputRequests or requestState");

const pathOf = (keys: readonly PropertyKey[]) =>
  keys.map((key, at) => (typeof key === "number" ? `[${key}]` : `${at ? "." : ""}${String(key)}`)).join("");

/** A union says only "invalid input". Of its alternatives, those whose `type` fits have the reason. */
function reasonsOf(issue: z.core.$ZodIssue, above: PropertyKey[]): string[] {
  const path = [...above, ...issue.path];
  if (issue.code !== "invalid_union" || !issue.errors.length) return [`${pathOf(path)}: ${issue.message}`];
  const fitting = issue.errors.filter((issues) => !issues.some((one) => one.path.join() === "type"));
  const [nearest] = fitting.sort((a, b) => a.length - b.length);
  return nearest ? nearest.flatMap((one) => reasonsOf(one, path)) : [`${pathOf([...path, "type"])}: no such type`];
}

const misfits = (schema: z.ZodType, value: unknown, ...above: string[]): string[] =>
  schema.safeParse(value).error?.issues.flatMap((issue) => reasonsOf(issue, above)) ?? [];

const inWords = (reasons: string[]) => (reasons.length ? shorten(listed(reasons, 3), 400) : undefined);

function misfitsOfRevision(method: string, result: Fields, revision: string): string[] {
  if (method === "initialize") return [];
  if (revision >= STATELESS_REVISION)
    return [
      ...misfits(typed, result, "result"),
      ...(CACHEABLE.test(method) ? misfits(cacheable, result, "result") : []),
    ];
  const messages = method === "prompts/get" ? (result.messages as Fields[]) : [];
  const blocks =
    method === "tools/call" ? (result.content as Fields[]) : messages.map(({ content }) => content as Fields);
  const early = blocks.map(({ type }) => String(type)).filter((type) => (CONTENT_SINCE[type] ?? "") > revision);
  const isObject =
    method !== "tools/call" ||
    revision < "2025-06-18" ||
    !("structuredContent" in result) ||
    isRecord(result.structuredContent);
  return [
    ...early.map((type) => `content of the type ${type} came only with ${CONTENT_SINCE[type]}`),
    ...(isObject ? [] : ["result.structuredContent: expected an object"]),
  ];
}

/** Why a result does not fit the schema of its revision. */
export function whyResultMisfits(method: string, params: Fields | undefined, result: unknown, revision: string) {
  if (!isRecord(result)) return "result: expected an object";
  if (revision >= STATELESS_REVISION && result.resultType === "input_required")
    return inWords(misfits(inputRequired, result, "result"));
  // A call that asks to run as a task gets the task in place of its result.
  if (params?.task && "task" in result) return inWords(misfits(spec.CreateTaskResultSchema, result, "result"));
  const reasons = misfits(RESULTS.get(method) ?? spec.ResultSchema, result, "result");
  return inWords(reasons.length ? reasons : misfitsOfRevision(method, result, revision));
}

/** Why a server's notification or request does not fit its schema. A method that MCP does not define has none. */
export function whyMessageMisfits({ method, params }: Fields): string | undefined {
  const schema = FROM_SERVER.get(String(method));
  return schema && inWords(misfits(schema, { method, ...(params !== undefined && { params }) }));
}

/** Why a message is not JSON-RPC as MCP uses it. */
export function whyNotJsonRpc(message: Fields): string | undefined {
  const { id, method, params, error } = message;
  if ("method" in message) {
    if (typeof method !== "string") return "its method is not a string";
    if ("id" in message && typeof id !== "string" && !Number.isInteger(id))
      return "its id is not a string or an integer";
    if ("id" in message === method.startsWith("notifications/") && FROM_SERVER.has(method))
      return "id" in message ? "a notification has an id" : "a request has no id";
    if ("result" in message || "error" in message) return "it has both a method and an answer";
    return params === undefined || isRecord(params) ? undefined : "its params are not an object";
  }
  if ("result" in message === "error" in message) return "an answer must have either a result or an error";
  const isError = isRecord(error) && Number.isInteger(error.code) && typeof error.message === "string";
  return "result" in message || isError ? undefined : "its error needs an integer code and a message";
}

/** The capability that a client must have declared before the server may send this request. */
export function lackedCapability({ method, params }: Fields, declared: Fields): string | undefined {
  const [name = ""] = String(method).split("/");
  if (!["elicitation", "sampling", "roots"].includes(name)) return undefined;
  const own = declared[name];
  if (!isRecord(own)) return name;
  const asked = isRecord(params) ? params : {};
  if (name === "sampling") return asked.tools && !own.tools ? "sampling.tools" : undefined;
  if (name === "roots") return undefined;
  if (asked.mode === "url") return own.url ? undefined : "elicitation.url";
  return own.url && !own.form ? "elicitation.form" : undefined;
}
