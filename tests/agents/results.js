// The table of results in docs/core-suite.md, which is what the real agents are held to.

/** A row of `ft run --json` as that table writes it: OK, N/A, or the IDs that failed. */
export function cellOf({ status, exitCode, notApplicable, assertions = [] }) {
  if (notApplicable) return "N/A";
  if (exitCode === 0) return status;
  const failed = assertions.filter((assertion) => assertion.status === "FAIL").map(({ id }) => id);
  return exitCode === 1 ? failed.join(" ") : "without a verdict";
}

export function readResults(page) {
  const table = /^\| Scenario \|.*(\n\|.*)+/m.exec(page)[0].replaceAll("**", "");
  const [head, , ...rows] = table.split("\n").map((line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
  return {
    targets: head.slice(1),
    slugs: rows.map(([slug]) => slug),
    /** A cell holds one result for both drivers, or the screen's and then the headless one. */
    cell(slug, target, driver) {
      const [screen, headless = screen] =
        rows.find(([first]) => first === slug)?.[head.indexOf(target)]?.split(", ") ?? [];
      return { screen, headless }[driver];
    },
  };
}
