import { isRecord } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import type { Raws } from "../formats/evidence.ts";
import { hasGap } from "../formats/markers.ts";

type Location = (string | number)[];
type Fields = Record<string, unknown>;

/** What one of `SIGNS` finds in a step. */
interface Sign {
  /** Worded to follow the step's name. */
  what: string;
  /** The fields that report it, from the step. Reading any one of them is enough. */
  fields: Location[];
  /** What those fields would hold if all had gone well. Undefined where they would be absent. */
  sound?: unknown;
}

/** Something that went wrong in a step that still ran to its end. Its fields start at the raw file's root. */
export interface Trouble extends Sign {
  raw: string;
  step: string;
}

const isSet = (value: unknown) => value !== undefined && value !== null && value !== false;
const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});

/** How a shell or a launcher reports the SIGINT or SIGTERM with which a server is stopped. */
const STOPPED = [130, 143];

function exitCode(step: Fields): Sign[] {
  const { exitCode, outcome } = step;
  // A crash or a timeout has failed the run already, unless the step declares it.
  if (!isSet(exitCode) || exitCode === 0 || outcome === "crash" || outcome === "timeout") return [];
  const isServer = "notifications" in step || "port" in step;
  if (isServer && STOPPED.includes(exitCode as number)) return [];
  return [{ what: `exited with ${shorten(String(exitCode), 40)}`, fields: [["exitCode"]], sound: 0 }];
}

function refusal({ error }: Fields): Sign[] {
  if (!isSet(error)) return [];
  const { httpStatus } = fieldsOf(error);
  return [{ what: typeof httpStatus === "number" ? `got HTTP ${httpStatus}` : "got an error", fields: [["error"]] }];
}

/** `outcome` tells an `http` step from a record made by hand that happens to have a status. */
function httpError(step: Fields): Sign[] {
  const { status } = step;
  const isHttp = "headers" in step && "outcome" in step && isSet(status);
  if (!isHttp || (typeof status === "number" && status < 400)) return [];
  return [{ what: `got HTTP ${shorten(String(status), 40)}`, fields: [["status"]], sound: 200 }];
}

const failedTool = ({ result }: Fields): Sign[] =>
  isSet(fieldsOf(result).isError) ? [{ what: "got a result marked as an error", fields: [["result", "isError"]] }] : [];

/** Claude Code writes `mcp__demo__ping`, Codex `mcp__demo.ping`, and Gemini CLI `mcp_demo_ping`. */
const MCP_TOOL_PREFIX = "mcp_";

/**
 * An MCP tool that failed when an agent or Claude Code called it. The errors of an agent's own tools are left out:
 * they are its answers to the model, which tries things that fail as a matter of course.
 */
function failedAgentCalls({ toolCalls, results }: Fields): Sign[] {
  const told = [
    ...(Array.isArray(toolCalls) ? toolCalls : []).map(
      (call, at): Fields => ({ ...fieldsOf(call), at: ["toolCalls", at] }),
    ),
    ...Object.entries(fieldsOf(results)).map(([id, one]): Fields => ({ ...fieldsOf(one), id, at: ["results", id] })),
  ];
  // A claude step tells of each call twice: as the client saw it, and as the model did.
  const byId = new Map<unknown, Sign>();
  for (const { id, name, tool = name, isError, denied, at } of told) {
    if (!isSet(isError) || !(String(tool).startsWith(MCP_TOOL_PREFIX) || hasGap(String(tool)))) continue;
    const sign = byId.get(id) ?? { what: `got an error from ${shorten(String(tool), 80)}`, fields: [], sound: false };
    for (const key of denied ? ["isError", "denied"] : ["isError"]) sign.fields.push([...(at as Location), key]);
    byId.set(id, sign);
  }
  return [...byId.values()];
}

/** A field that was cut or redacted away may have been any of the above. */
function lostFields(step: Fields): Sign[] {
  const isLost = (value: unknown) => (isRecord(value) ? Object.keys(value) : [String(value)]).some(hasGap);
  return isLost(step) || isLost(step.result)
    ? [{ what: "lost a field that may have told of an error", fields: [] }]
    : [];
}

/** Each finds one kind of trouble in a step's evidence. A new kind is one more entry. */
const SIGNS: ((step: Fields) => Sign[])[] = [exitCode, refusal, httpError, failedTool, failedAgentCalls, lostFields];

/** Goes by the evidence alone, whichever ft wrote it. A file with no `ft` key counts too, since that is easily removed. */
export function findTrouble(raws: Raws): Trouble[] {
  return [...raws].flatMap(([raw, content]) =>
    Object.entries(fieldsOf(fieldsOf(content).steps)).flatMap(([step, evidence]) => {
      // A marker in place of a whole step is made a key, where `lostFields` sees it.
      const signs = SIGNS.flatMap((find) =>
        find(typeof evidence === "string" ? { [evidence]: null } : fieldsOf(evidence)),
      );
      return signs.map((sign) => ({
        ...sign,
        raw,
        step,
        fields: sign.fields.map((field) => ["steps", step, ...field]),
      }));
    }),
  );
}
