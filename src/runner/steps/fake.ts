import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { cutMarker, hasGap } from "../../core/formats/markers.ts";
import { routesSchema } from "../../core/formats/routes.ts";
import { stringifyJson } from "../../util/json.ts";
import { listenOnLoopback } from "../../util/loopback.ts";
import { escapePattern, shorten } from "../../util/text.ts";
import { timelineOf } from "../scenario/model.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { byName, readBody, writeMessage } from "./http-message.ts";

const MOST_RECORDED_BYTES = 8 * 1024 * 1024;
const MOST_REPORTED = 5;

function compileRoutes(routes: z.infer<typeof routesSchema>, { expand, lookup }: Scenario) {
  return Object.entries(routes).map(([name, replies]) => {
    const parts = expand(name)
      .split("**")
      .map((part) => part.split("*").map(escapePattern).join("[^/]+"));
    return {
      pattern: new RegExp(`^${parts.join(".*")}$`),
      replies: [replies]
        .flat()
        .map((reply) => ({ status: reply.status, delay: reply.delay, ...writeMessage(reply, lookup) })),
    };
  });
}

function readRequest({ method = "", url = "", headersDistinct }: IncomingMessage) {
  const [path = "", query] = url.split(/\?(.*)/s);
  const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  return { method, path, query: byName(new URLSearchParams(query)), headers: byName(headers) };
}

/** Stands in for an HTTP API until the scenario ends, and records what it is sent. */
export const fakeStep = defineStep({
  schema: routesSchema,
  expandsItself: true,
  evidence: z.object({ url: z.string(), received: z.array(z.unknown()) }),
  describe: (routes) => Object.keys(routes).join(", "),
  show: ({ url, received }) => ({ recorded: Object.entries({ url, received }) }),
  async run(written, { id, scenario }) {
    const routes = compileRoutes(written, scenario);
    const received: unknown[] = [];
    const unrouted = new Set<string>();
    const answering = new Set<Promise<unknown>>();
    let recordedBytes = 0;

    /** Keeps the order of arrival, though a body may come later. */
    async function record(request: IncomingMessage, entry: Record<string, unknown>) {
      const isKept = recordedBytes <= MOST_RECORDED_BYTES;
      if (isKept) received.push(entry);
      else if (typeof received.at(-1) !== "string") received.push(cutMarker("8 MiB"));
      const { broke: _, ...content } = await readBody(request.iterator({ destroyOnReturn: false }));
      request.resume();
      const isForm = request.headers["content-type"]?.startsWith("application/x-www-form-urlencoded");
      Object.assign(
        entry,
        content,
        isForm && { form: hasGap(content.body) ? content.json : byName(new URLSearchParams(content.body)) },
      );
      if (isKept) recordedBytes += stringifyJson(entry).length;
    }

    function chooseReply(asked: string) {
      const replies = routes.find(({ pattern }) => pattern.test(asked))?.replies;
      if (replies) return (replies.length > 1 && replies.shift()) || (replies[0] as (typeof replies)[number]);
      const problem = `the fake of step ${id} has no route for ${shorten(asked, 200)}`;
      if (!unrouted.has(asked) && unrouted.size < MOST_REPORTED) {
        unrouted.add(asked);
        scenario.report(problem);
      }
      return { status: 501, delay: undefined, ...writeMessage({ json: { error: `ft: ${problem}` } }, () => undefined) };
    }

    async function answer(request: IncomingMessage, response: ServerResponse) {
      const head = readRequest(request);
      const { status, headers, body, delay } = chooseReply(`${head.method} ${head.path}`);
      const hungUp = new AbortController();
      response.on("close", () => hungUp.abort());
      await record(request, { ...head, status });
      timelineOf(scenario).add(`visited ${head.path}`);
      if (delay) await sleep(delay, undefined, { signal: hungUp.signal }).catch(() => {});
      response.writeHead(status, headers).end(body);
    }

    const server = await listenOnLoopback((request, response) => {
      const work = answer(request, response).finally(() => answering.delete(work));
      answering.add(work);
    }, scenario.network);
    scenario.defer(async () => {
      await server.close();
      await Promise.all(answering);
      // "It received nothing" would hold of a fake that the system never heard of.
      if (!scenario.stepsUsed.has(id) && !received.length && !scenario.problems.length)
        scenario.report(`nothing was given the address of the fake ${id}, \${steps.${id}.url}`);
    });
    return { url: server.url, received };
  },
});
