// What is mutated, and which tests may kill a mutant.

const inFolder = (folder, names) => names.split(/\s+/).map((name) => `${folder}/${name}.ts`);

/** The code that decides a verdict. A name after `#` limits a file to that function. */
export const SOURCES = [
  ...inFolder(
    "src/core/grading",
    `compare compare-text evaluate-check filter fits-schema folder-names grade level-slips loss operands operators
     path-slips reads rulings select strict time-limit trouble truth unmarked-loss walk`,
  ),
  "src/core/formats/verdict.ts#outcomeOf",
  ...inFolder("src/core/rules", "admission changes freeze inputs pass-rate runs standing"),
];

export const TESTS = [
  "tests/unit/core/{grading,rules}/*.test.js",
  "!**/{*.property,operator-types,criteria-lookalikes,checks-yaml}.test.js",
];

/** Too slow to run for each mutant, as the property tests are. Leaving a test out can only add survivors. */
export const SLOW_TESTS = /backtracks without end|too long for the stack|damaged evidence|deadline .*\$\.long/;
