import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { parseHandoff } from "../../src/core/formats/handoff.ts";
import { parseRecording, renderRecording } from "../../src/model/responders/recording.ts";
import { scriptedAgent } from "../support/agent-process.js";
import { placeAt, SUITE, scratchFolder } from "../support/repos.js";

// Written by ft 0.1.0. Users hold such files, so never edit them: add others for a new format.
const stored = (name) => fileURLToPath(new URL(`../stored/${name}`, import.meta.url));

function projectWithSuite(name) {
  const place = placeAt(scratchFolder(), scratchFolder());
  cpSync(stored(name), join(place.root, SUITE), { recursive: true });
  return place;
}

it("a suite stored in format 1 still opens", async () => {
  const place = projectWithSuite("format-1");
  const runs = await Promise.all([
    place.ft("status", "--json"),
    place.ft("show", "01"),
    place.ft("lint", "--json"),
    place.ft("report", "--format", "markdown"),
  ]);
  expect(runs.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual(Array(4).fill([0, ""]));
  const [status, show, lint, report] = runs;
  const assertions = ["A1", "A2"].map((id) => ({ id, status: "OK" }));
  expect(status.json.scenarios).toMatchObject([{ slug: "01-note", status: "OK", notes: [], assertions }]);
  expect(show.stdout).toContain("The word is ftk5f259a4a39b3.");
  expect(lint.json).toEqual({ findings: [], unchecked: [] });
  expect(report.stdout).toMatch(/01-note.*OK|OK.*01-note/);
});

it("its handoff still parses", () => {
  expect(parseHandoff(readFileSync(stored("format-1/handoff.json")), "handoff.json")).toMatchObject({
    id: "hbf3d3770b473",
    target: "reader",
    tier: "scripted",
    rows: ["01-note"],
    frozen: { [`${SUITE}/ft.yaml`]: "8fb6badc0bf5aa2b9d647e048707d1157c078a4f" },
  });
});

it("a verdict on criteria that were sealed again for a second leader still stands, and opens with that key", async () => {
  const place = projectWithSuite("format-1-sealed");
  const options = { env: { FT_AGE_KEY_FILE: stored("format-1-sealed.key") } };
  expect((await place.ft("status")).stdout).toMatch(/^01-note +OK +2026-12-26$/m);
  expect((await place.ft("unseal", "01", "--print", options)).stdout).toContain("The note's word reaches the model.");
  expect((await place.ft("show", "01", options)).stdout).toContain("contains the value at $.tokens.word");
  place.write({ [`${SUITE}/seals.json`]: null });
  expect((await place.ft("status")).stdout).toMatch(/^01-note +stale/m);
});

it.each(["format-1-recorded", "format-2-recorded"])("the recording in %s still replays", async (name) => {
  const place = projectWithSuite(name);
  expect(await place.ft("run", "--tier", "replay", "--out", "kept")).toMatchObject({ exitCode: 0 });
  const { tokens, steps } = JSON.parse(place.read("kept/01-note.raw.json"));
  expect(steps.ask.replies).toMatchObject([
    { thinking: "I need the file.", calls: [{ tool: "read_file", input: { path: "note.txt" } }] },
    { text: `It says: The word is ${tokens.word}.` },
  ]);
});

it("a run from format 1 still replays after its file was written again in format 2", async () => {
  const place = projectWithSuite("format-1-recorded");
  const file = `${SUITE}/scenarios/01-note/replay.yaml`;
  place.write({ [file]: renderRecording(parseRecording(Buffer.from(place.read(file)), file)) });
  expect(place.read(file)).toMatch(/^format: 2$.*fromFormat: 1/ms);
  expect(await place.ft("run", "--tier", "replay")).toMatchObject({ exitCode: 0 });
});

it("a kept run still opens, with each of its trials", async () => {
  const place = projectWithSuite("format-1-recorded");
  const { json } = await place.ft("show", "01", "--from", stored("format-1-kept-run"), "--trial", "2", "--json");
  expect(json).toMatchObject({ mark: "OK", remarks: [], repeat: { trials: 2, passes: 2 } });
  expect(json.assertions).toMatchObject([{ id: "A1", status: "OK", checks: [{ status: "OK" }] }]);
});

it("ft-agent still resumes a saved conversation", async () => {
  const agent = await scriptedAgent({ main: [{ text: "Still heron." }] });
  const saved = readFileSync(stored("format-1-conversation.json"));
  agent.write(`~/.ft-agent/sessions/${agent.paths.projectId}-${JSON.parse(saved).id}.json`, saved);
  expect(await agent.run(["--resume", "And now?"])).toMatchObject({ exitCode: 0 });
  const sent = JSON.parse(agent.requests()[0].raw.body).messages;
  expect(sent.slice(0, 4)).toMatchObject(JSON.parse(saved).messages);
});
