import { publish } from "../exchange/publish.ts";
import { ftCommand, readFiles, type Side } from "../exchange/snapshot.ts";
import { withDiagnosis } from "../suite/format-verdict.ts";
import { readText } from "../suite/text.ts";
import { refused } from "../support/errors.ts";

/** Adds the leader's diagnosis to a verdict's proposed actions: to the sealed part, where there is one. */
export function addDiagnosis(side: Side, slug: string, diagnosis: string): Promise<void> {
  return publish(side, async (snapshot) => {
    const { layout, tree, state } = snapshot;
    const sealed = tree.has(layout.sealedVerdict(slug));
    const path = sealed ? layout.sealedVerdict(slug) : layout.verdict(slug);
    const files = await readFiles(snapshot, [path, layout.recipients]);
    const stored = files(path);
    if (!stored || state.rows.get(slug)?.status === "pending") {
      throw refused(`${slug} has no verdict to add actions to`, `See \`${ftCommand(side.suite, "next", slug)}\`.`);
    }
    const cipher = sealed ? await import("../seal/cipher.ts") : undefined;
    const before = readText(cipher ? await cipher.decrypt(stored, path) : stored, path);
    const after = withDiagnosis(before, diagnosis);
    if (after === before) return { result: undefined };
    const content = cipher ? await cipher.encrypt(after, files(layout.recipients), layout.recipients) : after;
    const message = `test(functional): propose actions for ${slug}`;
    return { change: { message, files: new Map([[path, content]]) }, result: undefined };
  });
}
