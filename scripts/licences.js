import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import semver from "semver";

const root = fileURLToPath(new URL("..", import.meta.url));
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice|third.?party)(?!.*\.[cm]?[jt]s$)/i;

/** Packages that name the MIT licence and ship no text of it, with the holders that their files name. */
const MIT_HOLDERS = {
  "@cfworker/json-schema": "Jeremy Danyow",
  "@xterm/headless": "The xterm.js authors, Christopher Jeffrey and Fabrice Bellard",
  standardwebhooks: "Standard Webhooks",
  "yoga-layout": "Meta Platforms, Inc. and affiliates",
};

const readManifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const own = readManifest(root);

/** Each package that has code in a bundle, once for each version. The metafiles' paths start at the project's root. */
function bundledPackages(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)),
  );
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path) ?? []).map((path) => resolve(root, path)));
  const packages = [...folders].map((folder) => ({ ...readManifest(folder), folder }));
  const byId = new Map(packages.map((one) => [`${one.name} ${one.version}`, one]));
  return [...byId.keys()].sort().map((id) => byId.get(id));
}

function noticeOf({ name, version, license, folder }) {
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LEGAL_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  if (!texts.length && license === "MIT" && MIT_HOLDERS[name])
    texts.push(
      readFileSync(join(root, "LICENSE"), "utf8")
        .replace(/^Copyright .*/m, `Copyright (c) ${MIT_HOLDERS[name]}`)
        .trim(),
    );
  if (!texts.length)
    throw new Error(`${name} is bundled but has no licence text. Add it to MIT_HOLDERS, or use another library.`);
  return `${name} ${version}${license ? ` (${license})` : ""}\n\n${texts.join("\n\n")}\n`;
}

/** npm sees no bundled package's `engines`, so ft's own must ask as much as any of them. */
function refuseNewerNode({ name, engines }) {
  const floors = own.engines.node.split("||").map((range) => semver.minVersion(range).version);
  const unfit = floors.find((version) => !semver.satisfies(version, engines?.node ?? "*"));
  if (unfit)
    throw new Error(`${name} needs Node ${engines.node}, but package.json allows ${unfit}. Raise \`engines\`.`);
}

function componentOf({ name, version, license }) {
  const purl = `pkg:npm/${name.replace("@", "%40")}@${version}`;
  return {
    type: "library",
    "bom-ref": purl,
    name,
    version,
    purl,
    ...(license && { licenses: [{ expression: license }] }),
  };
}

/** Writes the bundled packages' licences, and a CycloneDX bill of materials that has the runtime dependencies too. */
export function describeBundles(metafiles, folder) {
  const bundled = bundledPackages(metafiles);
  for (const one of bundled) refuseNewerNode(one);
  const preface = "ft's bundles hold code from these packages, each under its own licence.\n";
  writeFileSync(
    join(folder, "THIRD-PARTY-LICENCES.txt"),
    [preface, ...bundled.map(noticeOf)].join(`\n${"-".repeat(80)}\n\n`),
  );
  const installed = Object.entries(own.dependencies).map(([name, version]) => ({ name, version }));
  const metadata = { component: { ...componentOf(own), type: "application" } };
  const bom = {
    bomFormat: "CycloneDX",
    specVersion: "1.5",
    version: 1,
    metadata,
    components: [...bundled, ...installed].map(componentOf),
  };
  writeFileSync(join(folder, "sbom.cdx.json"), `${JSON.stringify(bom, null, 2)}\n`);
}
