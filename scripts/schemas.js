// Rewrites schemas/ from the zod schemas that ft itself reads its files with.

import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outfile = `${root}dist/schemas.js`;

await build({
  entryPoints: [`${root}src/commands/setup/json-schemas.ts`],
  outfile,
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
});
const { jsonSchemas } = await import(new URL("../dist/schemas.js", import.meta.url));
for (const [name, text] of Object.entries(jsonSchemas())) writeFileSync(`${root}schemas/${name}`, text);
