// The scenario of protocol probes. Its criteria come from the specification, and not from what the server does today.
import type { Envelope } from "../../../core/formats/evidence.ts";
import { type NamedServer, STATELESS_REVISION } from "../../../core/formats/mcp-server.ts";
import { evaluateCheck } from "../../../core/grading/evaluate-check.ts";
import { describeProblems } from "../../../core/grading/grade.ts";
import { describeBreaches } from "../../../core/grading/run-remarks.ts";
import { valueAt } from "../../../util/json.ts";
import type { ScenarioText, StepEntry, WrittenCheck } from "../files/scenario-files.ts";

const METHOD_NOT_FOUND = -32601;

interface Probe {
  criterion: string;
  checks: WrittenCheck[];
  steps: StepEntry[];
}

export interface ProbedServer {
  name: string;
  options: NamedServer;
  /** A run that listed its offer. */
  listing: Envelope;
}

const isRefused = (id: string) => ({ path: `$.steps.${id}.error.code`, schema: { type: "integer" } });

function requestProbes({ name: server, options, listing }: ProbedServer, code: unknown): Probe[] {
  const step = (id: string, mcp: StepEntry, more?: StepEntry) => ({
    id,
    mcp: { server, ...mcp },
    timeout: "20s",
    ...more,
  });
  const declares = (capability: string) =>
    Boolean(valueAt(listing.steps, ["list", "offer", "capabilities", capability]));
  const unknown = (what: string, mcp: StepEntry): Probe => ({
    steps: [step(`unknown_${what}`, mcp)],
    criterion: `An unknown ${what} is refused with an error.`,
    checks: [isRefused(`unknown_${what}`)],
  });
  const method = unknown("method", { method: "ft/no-such-method" });
  const marked = {
    required: ["result"],
    properties: { result: { required: ["isError"], properties: { isError: { const: true } } } },
  };
  const tool: Probe = {
    steps: [step("unknown_tool", { tool: "ft_no_such_tool", waive: ["unknown-tool"] }, { outcome: "error" })],
    criterion: "An unknown tool is refused, with an error or with a result that is marked as one.",
    checks: [{ path: "$.steps.unknown_tool", schema: { type: "object", anyOf: [{ required: ["error"] }, marked] } }],
  };
  const alive: Probe = {
    steps: [
      step("unknown_notification", { notify: "notifications/ft/no-such-notification" }, { outcome: "error" }),
      step("afterwards", { method: options.protocol === STATELESS_REVISION ? "server/discover" : "ping" }),
    ],
    criterion: "The server passes over an unknown notification, and goes on answering.",
    checks: [{ path: "$.steps.afterwards.result", schema: { type: "object" } }],
  };
  return [
    // Python's SDK gives another code, which no author of a server can change.
    code === METHOD_NOT_FOUND
      ? { ...method, checks: [{ path: "$.steps.unknown_method.error.code", equals: code }] }
      : method,
    ...(declares("tools") ? [tool] : []),
    ...(declares("prompts")
      ? [unknown("prompt", { method: "prompts/get", params: { name: "ft_no_such_prompt" } })]
      : []),
    ...(declares("resources")
      ? [unknown("resource", { method: "resources/read", params: { uri: "ft-no-such:///resource" } })]
      : []),
    alive,
  ];
}

function transportProbes({ name: server, options: { url, http }, listing }: ProbedServer): Probe[] {
  const path = `$.steps.${server}.shutdown`;
  if (!url && !http) {
    const criterion = "The server exits when its input closes, or at SIGTERM.";
    return [{ steps: [], criterion, checks: [{ path: `${path}.by`, matches: "^(input|SIGTERM)$" }] }];
  }
  const origin: Probe = {
    steps: [
      {
        id: "foreign_origin",
        mcp: { server, headers: { Origin: "http://ft-probe.invalid" } },
        timeout: "20s",
        outcome: "error",
      },
    ],
    criterion: "A request from a foreign origin is refused, so that no web page can reach the server by DNS rebinding.",
    checks: [{ path: "$.steps.foreign_origin.http.status", gte: 400, lte: 499 }],
  };
  const session: Probe = {
    steps: [],
    criterion: "The server ends the session on DELETE, or says with 405 that clients may not.",
    checks: [{ path: `${path}.status`, schema: { enum: [200, 202, 204, 405] } }],
  };
  const sound: Probe = {
    steps: [],
    criterion: "No probe gets an HTTP status of 500 or more.",
    checks: [{ path: "$.steps[?@.http].http.status", every: { lte: 499 } }],
  };
  const isLocal = http || /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/.test(`${url}/`);
  return [sound, ...(isLocal ? [origin] : []), ...(listing.steps[server]?.shutdown ? [session] : [])];
}

/** `probed` is a run of the same steps, if there has been one. */
export function describeProbes(server: ProbedServer, probed?: Envelope): ScenarioText {
  const code = valueAt(probed?.steps, ["unknown_method", "error", "code"]);
  const probes = [...requestProbes(server, code), ...transportProbes(server)];
  return {
    purpose:
      "Send what any client may send one day, and see the server refuse it and live. None of its tools is called.",
    steps: probes.flatMap(({ steps }) => steps),
    checks: probes.flatMap(({ checks, criterion }) => checks.map((check) => ({ ...check, hint: criterion }))),
  };
}

/** What the server does wrong today, so that a first FAIL is no surprise. */
export function findDefects({ checks }: ScenarioText, probed: Envelope, listing: Envelope): string[] {
  const raws = new Map([["", probed]]);
  const { problems } = probed.run;
  const failed = checks.filter((check) => evaluateCheck(check, raws).status !== "OK");
  const breaches = [listing, probed].flatMap((run) => describeBreaches(new Map([["", run]]))?.split("\n") ?? []);
  return [
    ...(problems.length ? [describeProblems(problems)] : failed.map(({ hint }) => `This does not hold: ${hint}`)),
    ...new Set(breaches.map((breach) => breach.replace(/^Step \S+/, "It"))),
  ];
}
