import { environmentFailed } from "../util/errors.ts";
import type { Checkout } from "./checkout.ts";
import { gitFields, type Repo } from "./run.ts";

const filtersWith = (config: Checkout["config"], part: RegExp) => [
  ...new Set([...config].flatMap(([key, command]) => (command === "cat" ? [] : (part.exec(key)?.[1] ?? [])))),
];

/** The filters that change files on their way out of git on this machine, as Git LFS and git-crypt do. */
export const smudgingFilters = (config: Checkout["config"]) =>
  filtersWith(config, /^filter\.(.+)\.(?:smudge|process)$/);

/** The `filter` attribute of each path that has one. With `index`, attributes are read from that index alone. */
export async function filtersOf(
  repo: Repo,
  paths: string[],
  index?: Record<string, string>,
): Promise<Map<string, string>> {
  const input = paths.map((path) => `${path}\0`).join("");
  const args = ["check-attr", "-z", "--stdin", ...(index ? ["--cached"] : []), "filter"];
  const fields = input ? await gitFields(repo, args, { input, env: index }) : [];
  const filters = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 3) {
    const [path = "", , filter = ""] = fields.slice(at, at + 3);
    if (!/^(unspecified|unset|set)$/.test(filter)) filters.set(path, filter);
  }
  return filters;
}

/** ft reads and writes these files as git stores them. Under git-crypt, it would push in clear what should be encrypted. */
export async function refuseFiltered(checkout: Checkout, paths: string[]): Promise<void> {
  const active = filtersWith(checkout.config, /^filter\.(.+)\.(?:clean|smudge|process)$/);
  const filtered = active.length ? [...(await filtersOf(checkout, paths))] : [];
  const [path, filter] = filtered.find(([, name]) => active.includes(name)) ?? [];
  if (!path) return;
  throw environmentFailed(
    `${path} is under the git filter "${filter}", which ft does not apply to the suite's own files`,
    `Nothing was pushed. Add a line to .gitattributes that gives such files \`-filter\`, commit them again and push. To hide criteria, use \`ft seal\`.`,
  );
}
