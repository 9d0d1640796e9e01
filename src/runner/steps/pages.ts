import * as z from "zod";
import { durationSchema } from "../../core/formats/values.ts";
import { listenOnLoopback } from "../../util/loopback.ts";
import { timelineOf } from "../scenario/model.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { defineStep } from "../scenario/step-kind.ts";

const pageSchema = z.strictObject({
  body: z.string().default(""),
  type: z.string().default("text/plain; charset=utf-8").describe("The Content-Type."),
  status: z.int().min(200).max(599).default(200),
  location: z.string().optional().describe("Where a redirect leads."),
  together: z.int().positive().default(1).describe("Held until this many requests have been open at once."),
  atMost: durationSchema.prefault("5s").describe("The longest that it is held."),
});

const pagesSchema = z.record(z.string().startsWith("/", "a page's path starts with /"), pageSchema);

const MISSING = pageSchema.parse({ status: 404, body: "no such page" });

interface Visit {
  method: string;
  path: string;
  /** How many requests were open once this one had come. */
  open: number;
}

function createVisitLog(scenario: Scenario) {
  const log: Record<string, { visits: Visit[]; mostOpen: number }> = {};
  scenario.defer(() => scenario.record("pages", log));
  return log;
}

/** Serves web pages on loopback until the scenario ends. Their visits land in `$.pages.<step>`. */
export const pagesStep = defineStep({
  schema: pagesSchema,
  evidence: z.object({ url: z.string() }),
  describe: (pages) => Object.keys(pages).join(" "),
  show: ({ url }) => ({ recorded: [["url", url]] }),
  async run(pages, { id, scenario }) {
    const timeline = timelineOf(scenario);
    const seen = { visits: [] as Visit[], mostOpen: 0 };
    scenario.shared(createVisitLog)[id] = seen;
    let open = 0;
    const server = await listenOnLoopback(async ({ method = "", url: path = "" }, response) => {
      const page = pages[path] ?? MISSING;
      const hungUp = new AbortController();
      response.on("close", () => hungUp.abort());
      seen.visits.push({ method, path, open: ++open });
      seen.mostOpen = Math.max(seen.mostOpen, open);
      timeline.add(`visited ${path}`);
      await timeline.until(() => seen.mostOpen >= page.together, hungUp.signal, page.atMost);
      open--;
      response.writeHead(page.status, { "content-type": page.type, ...(page.location && { location: page.location }) });
      response.end(page.body);
    }, scenario.network);
    scenario.defer(server.close);
    return { url: server.url };
  },
});
