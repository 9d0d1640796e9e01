import { expect, it } from "vitest";
import { MAX_FILE_BYTES } from "../../../src/core/formats/text.ts";
import { createPlayers } from "../../support/moves.js";
import { handMadeArtifacts, suiteFiles } from "../../support/repos.js";

it("submit pushes no raw file that a verdict would refuse", async () => {
  const { leader, executor, remote } = createPlayers(suiteFiles());
  await leader.bridge();
  executor.pull();
  const tip = remote.git("rev-parse", "main");
  const submit = (raw) => {
    executor.write(handMadeArtifacts("01-answer", { raw }));
    return executor.submit();
  };
  await expect(submit(`"${"x".repeat(MAX_FILE_BYTES)}"`)).rejects.toThrow("over the limit of 64 MiB");
  await expect(submit("[".repeat(300) + "]".repeat(300))).rejects.toThrow("nests deeper");
  expect(remote.git("rev-parse", "main")).toBe(tip);
  expect(await submit("[]")).toMatchObject({ delivered: ["01-answer"] });
});
