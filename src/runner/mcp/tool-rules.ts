// What a tool's own schemas must be, and what they demand of its results and of the headers of a call.
import { dereference, type Schema, type SchemaDraft, Validator } from "@cfworker/json-schema";
import { Ajv } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { STATELESS_REVISION } from "../../core/formats/mcp-server.ts";
import { suggestion } from "../../core/formats/validate.ts";
import { withDeadline } from "../../util/deadline.ts";
import { messageOf } from "../../util/errors.ts";
import { isRecord, stringifyJson, valueAt } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import type { Fields } from "./wire.ts";

/** A schema's pattern may backtrack for ever. */
const VALIDATION_MS = 2000;

type Draft = Exclude<SchemaDraft, "4">;

// Ajv only holds a schema to its meta-schema. It would compile the schema itself into code, with keywords of its own.
const META = { "2020-12": Ajv2020, "2019-09": Ajv2019, "7": Ajv };
const metaValidators = new Map<Draft, Ajv>();

/** The dialects that a schema may be read in. MCP named a default only in 2025-11-25. */
function draftsOf({ $schema }: Fields, revision: string): Draft[] {
  if ($schema === undefined) return revision >= "2025-11-25" ? ["2020-12"] : ["2020-12", "7"];
  const [, dated, numbered] =
    /json-schema\.org\/(?:draft\/(2020-12|2019-09)|(draft-0[467]))\//.exec(String($schema)) ?? [];
  return dated ? [dated as Draft] : numbered ? ["7"] : [];
}

function metaValidatorOf(draft: Draft): Ajv {
  const options = { strict: false, validateFormats: false, logger: false, code: { optimize: false } } as const;
  const meta = metaValidators.get(draft) ?? new META[draft](options);
  metaValidators.set(draft, meta);
  return meta;
}

/** Compiles the usual meta-schemas, which is slow, at a time when ft would only wait for a server to start. */
export function prepareToolRules(): void {
  for (const draft of ["7", "2020-12"] as const) metaValidatorOf(draft).validateSchema({});
}

function whyInvalidIn(draft: Draft, { $schema: _, ...schema }: Fields): string | undefined {
  const meta = metaValidatorOf(draft);
  if (!meta.validateSchema(schema)) return `${meta.errors?.[0]?.instancePath} ${meta.errors?.[0]?.message}`.trim();
  const byAddress = dereference(structuredClone(schema) as Schema);
  const lost = Object.values(byAddress).find(
    (part) =>
      isRecord(part) &&
      typeof part.$ref === "string" &&
      part.$ref.startsWith("#") &&
      byAddress[part.__absolute_ref__ as string] === undefined,
  );
  return isRecord(lost) ? `its $ref ${lost.$ref} leads nowhere` : undefined;
}

function whyInvalid(schema: unknown, revision: string, isObject: boolean): string | undefined {
  if (!isRecord(schema)) return schema === undefined ? "it is missing" : "it is not an object";
  if (isObject && schema.type !== "object") return 'its type must be "object"';
  try {
    const reasons = draftsOf(schema, revision).map((draft) => whyInvalidIn(draft, schema));
    if (!reasons.length) return `ft does not know its dialect, ${shorten(String(schema.$schema), 100)}`;
    return reasons.every(Boolean) ? reasons[0] : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The arguments that a call repeats in HTTP headers. */
function mirrored(schema: unknown, path: string[] = []): { path: string[]; name: unknown; type: unknown }[] {
  if (!isRecord(schema)) return [];
  const own = "x-mcp-header" in schema ? [{ path, name: schema["x-mcp-header"], type: schema.type }] : [];
  const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {});
  return [...own, ...properties.flatMap(([key, inner]) => mirrored(inner, [...path, key]))];
}

function whyNotMirrored(schema: unknown): string | undefined {
  const found = mirrored(schema);
  if (JSON.stringify(schema).split('"x-mcp-header":').length - 1 > found.length)
    return "an x-mcp-header stands elsewhere than on a property";
  if (found.some(({ name }) => typeof name !== "string" || !/^[\w!#$%&'*+.^`|~-]+$/.test(name)))
    return "an x-mcp-header is no header name";
  if (new Set(found.map(({ name }) => String(name).toLowerCase())).size < found.length)
    return "two arguments have the same x-mcp-header";
  const isPlain = (type: unknown) => ["string", "integer", "boolean", "null"].includes(String(type));
  return found.every(({ type }) => [type].flat().every(isPlain))
    ? undefined
    : "an x-mcp-header stands on what is not a string, an integer or a boolean";
}

/** What is wrong with a tool's schemas. */
export function whyToolIsInvalid({ name, inputSchema, outputSchema }: Fields, revision: string): string | undefined {
  const isStateless = revision >= STATELESS_REVISION;
  const input = whyInvalid(inputSchema, revision, true) ?? (isStateless ? whyNotMirrored(inputSchema) : undefined);
  const output = outputSchema === undefined ? undefined : whyInvalid(outputSchema, revision, !isStateless);
  const reason = input ?? output;
  return reason && shorten(`the ${input ? "input" : "output"}Schema of ${name} is invalid: ${reason}`, 400);
}

const validators = new WeakMap<Fields, (value: unknown) => string | undefined>();

function compile(schema: Fields, revision: string) {
  const draft = draftsOf(schema, revision).find((one) => !whyInvalidIn(one, schema));
  if (!draft) throw new Error("the schema is invalid");
  const validator = new Validator(structuredClone(schema) as Schema, draft);
  const mayRunLong = /"(pattern|patternProperties|format|\$ref)":/.test(JSON.stringify(schema));
  return (value: unknown) => {
    const { errors } = mayRunLong
      ? withDeadline(() => validator.validate(value), VALIDATION_MS)
      : validator.validate(value);
    const depth = ({ instanceLocation }: (typeof errors)[number]) => instanceLocation.split("/").length;
    // The deepest error is the cause, and those above it only say that a part does not fit.
    const [cause] = errors.filter(({ keyword }) => keyword !== "false").sort((a, b) => depth(b) - depth(a));
    const error = cause ?? errors[0];
    return error && `${decodeURI(error.instanceLocation.slice(1)) || "/"}: ${error.error}`;
  };
}

const asPlain = (value: unknown) => JSON.parse(stringifyJson(value));

function whyMisfits(schema: Fields, value: unknown, revision: string, subject: string, schemaName: string) {
  try {
    const validate = validators.get(schema) ?? compile(schema, revision);
    validators.set(schema, validate);
    const reason = validate(value);
    return reason && shorten(`${subject} does not fit ${schemaName}, at ${reason}`, 400);
  } catch (error) {
    return shorten(`${subject} could not be held to ${schemaName}: ${messageOf(error)}`, 400);
  }
}

/** How a result falls short of the tool's `outputSchema`. An error need not fit it. */
export function whyOutputMisfits({ name, outputSchema }: Fields, result: Fields, revision: string): string | undefined {
  if (!isRecord(outputSchema) || result.isError === true || revision < "2025-06-18") return undefined;
  if (!("structuredContent" in result)) return `${name} has an outputSchema, but its result has no structuredContent`;
  return whyMisfits(
    outputSchema,
    result.structuredContent,
    revision,
    `the structuredContent of ${name}`,
    "its outputSchema",
  );
}

/** A key that the schema does not name is allowed, as a rule. But a server drops it, so it is likely a slip. */
function unnamedKey(schema: Fields, value: unknown): string | undefined {
  const named = Object.keys(isRecord(schema.properties) ? schema.properties : {});
  const isOpen = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"].some(
    (key) => schema[key],
  );
  const key = named.length && !isOpen ? Object.keys(value ?? {}).find((one) => !named.includes(one)) : undefined;
  return key && `${JSON.stringify(key)}. ${suggestion(key, named)}`.replace(/\.? $/, "");
}

/** Why arguments with which a call succeeded are not what the tool takes. */
export function whyInputMisfits({ name, inputSchema }: Fields, args: unknown, revision: string): string | undefined {
  // `tool-schema` has told of an invalid one.
  if (!isRecord(inputSchema) || (!validators.has(inputSchema) && whyInvalid(inputSchema, revision, true)))
    return undefined;
  const unnamed = unnamedKey(inputSchema, args);
  if (unnamed) return `${name} has no argument ${unnamed}`;
  return whyMisfits(
    inputSchema,
    asPlain(args ?? {}),
    revision,
    `${name} succeeded, though its input`,
    "its inputSchema",
  );
}

/** Why a scripted answer is not one that the server's form could give. */
export function whyFormMisfits(form: unknown, content: unknown): string | undefined {
  if (!isRecord(form) || !content || whyInvalid(form, "", true)) return undefined;
  const unnamed = unnamedKey(form, content);
  return unnamed
    ? `the form has no field ${unnamed}`
    : whyMisfits(form, asPlain(content), "", "the scripted answer", "the form");
}

/** A value that a header cannot hold as it is goes in Base64, between these marks. */
export function headerValue(value: unknown): string {
  const text = String(value);
  const isPlain = /^(?:[!-~](?:[ -~]*[!-~])?)?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

/** The `Mcp-Param-*` headers of a call. */
export function argumentHeaders({ inputSchema }: Fields, args: unknown): Record<string, string> {
  const present = (!isRecord(inputSchema) || whyNotMirrored(inputSchema) ? [] : mirrored(inputSchema))
    .map(({ path, name }) => [`mcp-param-${String(name).toLowerCase()}`, valueAt(args, path)] as const)
    .filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(present.map(([name, value]) => [name, headerValue(value)]));
}
