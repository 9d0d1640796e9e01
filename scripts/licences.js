import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice|third.?party)(?!.*\.[cm]?[jt]s$)/i;

function bundledPackages(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)),
  );
  return new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []).map((folder) => resolve(root, folder)));
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LEGAL_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  if (!texts.length && !license) throw new Error(`${name} is bundled but states no licence. Use another library.`);
  const credit = author ? ` by ${author.name ?? author}` : "";
  const body =
    texts.join("\n\n") || `Published under the ${license} licence${credit}. The package holds no licence file.`;
  return `${name} ${version}${license ? ` (${license})` : ""}\n\n${body}\n`;
}

/** Writes the licence of every package that has code in a bundle. The metafiles' paths start at the project's root. */
export function writeLicences(metafiles, outFile) {
  const notices = [...new Set([...bundledPackages(metafiles)].map(noticeOf))].sort();
  const preface = "ft's bundles hold code from these packages, each under its own licence.\n";
  writeFileSync(outFile, [preface, ...notices].join(`\n${"-".repeat(80)}\n\n`));
}
