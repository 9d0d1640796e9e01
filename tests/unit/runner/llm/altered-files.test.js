import { expect, it } from "vitest";
import { alteredFiles } from "../../../../src/runner/llm/written-files.ts";
import { scratchFolder } from "../../../support/run-job.js";

it.each([
  [{ command: "node cli.js add" }, []],
  [{ command: "cd src && sed -i s/-/+/ *.js" }, ["src/sum.js"]],
  [{ command: "node -e 'mendAll()'" }, ["src/sum.js"]],
  [{ file_path: "mend.sh", content: "" }, ["src/sum.js"]],
  [{ file_path: "input.csv", content: "" }, []],
])("after %j, a changed file that no call names counts as %j", (input, altered) => {
  const [project, workspace] = ["a - b", "a + b"].map((code) => scratchFolder({ "src/sum.js": code, same: "" }));
  expect(alteredFiles({ project, workspace, files: ["src/sum.js", "same"] }, [{ input }])).toEqual(altered);
});
