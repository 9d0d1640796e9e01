import { expect, test } from "vitest";
import { appendToConfig, startConfig } from "../../../../src/commands/setup/files/config-file.ts";
import { Draft } from "../../../../src/commands/setup/files/draft.ts";
import { suiteAt } from "../../../../src/suite/locate.ts";
import { testContext } from "../../../support/context.js";
import { placeAt, SUITE, scratchFolder, stateFile } from "../../../support/repos.js";
import { SAVED_FORMS } from "../../../support/saved-forms.js";

const FILE = `${SUITE}/ft.yaml`;

function append(content, key, entries) {
  const place = placeAt(scratchFolder(), scratchFolder());
  place.write({ [`${SUITE}/STATE.md`]: stateFile({}), [FILE]: content });
  const draft = new Draft(suiteAt(testContext(), place.root, SUITE));
  appendToConfig(draft, key, entries);
  return draft.read(FILE);
}

test.each(Object.entries(SAVED_FORMS).filter(([name]) => name !== "no final newline"))(
  "an ft.yaml saved as %s keeps its form and comments",
  (_, save) => {
    const edited = append(save("# Café\nenv: [A] # keys\ntimeout: 1m\n"), "env", ["A", "B"]);
    expect(edited).toEqual(save("# Café\nenv: [A, B] # keys\ntimeout: 1m\n"));
  },
);

test.each(["", "# only a comment", "timeout: 1m"])("%j gets a new key", (text) => {
  const edited = append(text, "setup", ["make all"]).toString();
  expect(edited).toContain(text);
  expect(edited).toMatch(/^setup:\n {2}- make all\n$/m);
});

test.each([
  ["timeout: 1m # ours\n", /^timeout: 1m # ours\n#.*\nstrict: true\n$/],
  ["strict: false\n", /^strict: false\n$/],
])("a new suite whose ft.yaml is %j already", (text, result) => {
  const place = placeAt(scratchFolder(), scratchFolder());
  place.write({ [FILE]: text });
  const draft = new Draft(suiteAt(testContext(), place.root, SUITE));
  startConfig(draft);
  expect(draft.read(FILE).toString()).toMatch(result);
});
