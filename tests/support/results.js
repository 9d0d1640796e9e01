import { join } from "node:path";
import { SaxesParser } from "saxes";
import { handMadeArtifacts, placeAt, SUITE, scenarioFiles, scratchFolder, stateFile } from "./repos.js";

/** Text that a terminal, a page, XML or Markdown would act on. */
export const AWKWARD = [
  "</pre></details><script>document.title='obeyed'</script><img src=x>",
  ']]> &amp; "quoted" ``` a\\|b @someone [link](other.html)',
  "\u001b[2J\u0000\u0007\r\u202e\uffff\ud800 end",
].join("\n");

/** A project outside git. */
export function projectWith(files, folder = scratchFolder()) {
  const place = placeAt(join(folder, "project"), join(folder, "home"));
  place.write(files);
  return place;
}

/** A scenario judged with an editor. Its check holds if `answer` is 42. */
export const judgedByHand = (slug, status, { answer = status === "OK" ? 42 : 41, note = "as seen", raw } = {}) => ({
  ...scenarioFiles(slug),
  ...handMadeArtifacts(slug, { raw: raw ?? { steps: { ask: { json: answer } } } }),
  [`${SUITE}/reports/${slug}.verdict.md`]: `| ID | Status | Notes |\n| - | - | - |\n| A1 | ${status} | ${note} |\n`,
});

/** Many judged rows, of which only `failing` fails. */
export function manyRows(count, failing) {
  const slugs = Array.from({ length: count }, (_, index) => `${String(index + 1).padStart(4, "0")}-row`);
  const rows = slugs.map((slug) => [slug, slug === failing ? "FAIL" : "OK"]);
  const files = rows.flatMap(([slug, status]) =>
    Object.entries(judgedByHand(slug, status, { note: `seen in ${slug}` })),
  );
  return { [`${SUITE}/STATE.md`]: stateFile(Object.fromEntries(rows)), ...Object.fromEntries(files) };
}

/** Throws on anything that is not well-formed XML. */
export function parseXml(text) {
  const open = [{ children: [] }];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    const element = { tag: name, ...attributes, text: "", children: [] };
    open.at(-1).children.push(element);
    open.push(element);
  });
  parser.on("text", (text) => {
    open.at(-1).text += text;
  });
  parser.on("closetag", () => open.pop());
  parser.write(text).close();
  return open[0].children[0];
}

/** Each test case as a CI system would count it: `passed`, `failure FAIL`, `error stale`. */
export const junitOutcomes = (text) =>
  parseXml(text).children.map(({ children }) =>
    children.map((testCase) => {
      const outcome = testCase.children.find(({ tag }) => tag !== "properties");
      return outcome ? `${outcome.tag} ${outcome.type}` : "passed";
    }),
  );
