// What an `mcp` step needs from the rest of its scenario: a named server's own steps, and the capabilities to declare.
import { connectKeys, HTTP_KEYS, type NamedServer, STATELESS_REVISION } from "../../core/formats/mcp-server.ts";
import { suggestion } from "../../core/formats/validate.ts";
import type { McpOptions } from "../mcp/options.ts";
import type { Step } from "../scenario/step-kind.ts";
import { fakeStep } from "./fake.ts";
import { mcpStep } from "./mcp.ts";
import { serveStep } from "./serve.ts";

export type Servers = Record<string, NamedServer>;

const KINDS = { fake: fakeStep, serve: serveStep, mcp: mcpStep };

const optionsOf = ({ options }: Step) => options as McpOptions;
const connects = ({ command, url }: McpOptions) => Boolean(command || url);
const defined = <T extends object>(all: T) =>
  Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)) as T;

/** The id of the step that runs a named HTTP server. */
const processOf = (name: string) => `${name}_process`;

/** Puts a named server's steps before its first use, and points each step that names it at its connection. */
function withServers(steps: Step[], servers: Servers): Step[] {
  const planned: Step[] = [];
  const added = new Set<string>();
  let hasConnection = false;
  for (const step of steps) {
    const { server: named, ...own } = step.name === "mcp" ? optionsOf(step) : ({} as McpOptions);
    const isBare = step.name === "mcp" && !hasConnection && !connects(own) && !own.connection;
    const name = named ?? (isBare ? Object.keys(servers)[0] : undefined);
    hasConnection ||= step.name === "mcp";
    if (name === undefined) {
      planned.push(step);
      continue;
    }
    if (!Object.hasOwn(servers, name))
      throw step.refuse(
        "mcp",
        `ft.yaml has no server "${name}"`,
        `${suggestion(name, Object.keys(servers))}Add it under \`servers:\`.`,
      );
    const { fakes = {}, http, timeout, ...server } = servers[name] as NamedServer;
    const add = (id: string, kind: keyof typeof KINDS, options: unknown) => {
      if (added.has(id)) return;
      const rival = steps.find((one) => one.id === id);
      // A scenario's own step stands in for a fake of ft.yaml.
      if (rival && kind === "fake" && planned.some((one) => one.id === id)) return;
      const mend = kind === "fake" ? `Move it before step ${step.id}, or give it another id.` : "Give it another id.";
      if (rival) throw rival.refuse("id", `the server ${name} of ft.yaml has a step "${id}" too`, mend);
      added.add(id);
      planned.push({ id, name: kind, kind: KINDS[kind], options, timeout, always: step.always, refuse: step.refuse });
    };
    for (const [id, routes] of Object.entries(fakes)) add(id, "fake", routes);
    const { command, cwd, env, model, ...client } = server;
    if (http) add(processOf(name), "serve", defined({ command, cwd, env, model }));
    const base: McpOptions = http ? { ...client, url: `\${steps.${processOf(name)}.url}${http}` } : server;
    const changed = Object.keys(own).filter((key) => key in connectKeys);
    const misplaced = changed.find((key) => (base.url ? ["cwd", "env", "model"] : HTTP_KEYS).includes(key));
    if (misplaced)
      throw step.refuse(
        "mcp",
        `a step cannot give ${misplaced} to the ${base.url ? "HTTP" : "stdio"} server ${name}`,
        "Remove it.",
      );
    if (changed.length) {
      const merged = (key: "env" | "headers") => (base[key] || own[key]) && { ...base[key], ...own[key] };
      const waivers = { waive: own.waive, waivedByServer: base.waive };
      planned.push({
        ...step,
        options: defined({ ...base, ...own, env: merged("env"), headers: merged("headers"), ...waivers }),
      });
    } else {
      add(name, "mcp", defined({ ...base, roots: own.roots ?? base.roots }));
      planned.push({ ...step, options: { ...own, ...(!own.await && !own.cancel && { connection: name }) } });
    }
  }
  return planned;
}

/** A client declares its capabilities as it connects, so they follow from the answers that later steps will give. */
function withCapabilities(steps: Step[]): Step[] {
  const openerOf = new Map<string, Step>();
  const declared = new Map<Step, Record<string, unknown>>();
  let latest: Step | undefined;
  for (const step of steps.filter(({ name }) => name === "mcp")) {
    const options = optionsOf(step);
    const earlier = options.connection ?? options.await ?? options.cancel;
    latest = connects(options) ? step : earlier ? openerOf.get(earlier) : latest;
    if (!latest) continue;
    openerOf.set(step.id, latest);
    const { protocol = "2025-11-25" } = optionsOf(latest);
    const hasModes = protocol >= "2025-11-25";
    declared.set(latest, {
      ...declared.get(latest),
      ...(options.elicitation && { elicitation: hasModes ? { form: {}, url: {} } : {} }),
      ...(options.sampling !== undefined && { sampling: hasModes ? { tools: {} } : {} }),
      ...(options.roots && { roots: protocol === STATELESS_REVISION ? {} : { listChanged: true } }),
    });
  }
  return steps.map((step) =>
    declared.has(step) ? { ...step, options: { capabilities: declared.get(step), ...optionsOf(step) } } : step,
  );
}

/** A call that nothing waits for could go unanswered, and the scenario would pass. */
function refuseLooseCalls(steps: Step[]): void {
  const open = new Map<string, Step>();
  for (const step of steps.filter(({ name }) => name === "mcp")) {
    const { background, await: awaited, cancel } = optionsOf(step);
    const id = awaited ?? cancel;
    if (id && !open.delete(id))
      throw step.refuse(
        "mcp",
        `no earlier step "${id}" has a call in the background`,
        "Give that step `background: true`.",
      );
    if (background && step.timeout && !optionsOf(step).waitFor)
      throw step.refuse(
        "timeout",
        "a call in the background has no deadline of its own",
        "Give `timeout` to the step that awaits it.",
      );
    if (background) open.set(step.id, step);
  }
  for (const [id, step] of open)
    throw step.refuse(
      "mcp",
      `nothing ends the background call of step ${id}`,
      `Add \`mcp: { await: ${id} }\` or \`mcp: { cancel: ${id} }\`.`,
    );
}

export function planMcp(steps: Step[], servers: Servers): Step[] {
  refuseLooseCalls(steps);
  return withCapabilities(withServers(steps, servers));
}
