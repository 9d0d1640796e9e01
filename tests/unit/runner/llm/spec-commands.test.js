import { expect, it } from "vitest";
import { specCommands } from "../../../../src/runner/llm/spec-commands.ts";

const sh = (script) => `1. Run:\n\n   \`\`\`sh\n${script.replace(/^/gm, "   ")}\n   \`\`\`\n`;

it.each([
  ["a continued line", sh("node bin/dump.mjs \\\n  --all \\\n  > out.json"), ["node bin/dump.mjs"]],
  ["a pipe and a list", sh("npm test && curl -s $URL | jq '.a | .b'"), ["npm test", "curl -s", "jq"]],
  ["a variable, a prompt and a comment", sh("# don't rush\n$ DEBUG=1 ./serve # rm it"), ["./serve"]],
  ["a quoted script", sh('node -e "\nrun(); kill all\n"'), ["node -e"]],
  ["a here-document", sh("cat <<'EOF' > a.txt\nreboot now\nEOF\nls"), ["cat", "ls"]],
  ["inline code", "Run `pnpm build`, read `tools/list`, set `status: done`, see `--mode all`.", ["pnpm build"]],
  ["code that is no command", "Set `pass: true|false` if `tool.hint === false`.", []],
  ["git and sudo", `${sh("git push\nsudo make")}Then \`git add .\``, []],
  ["another language", '```js\nconst a = "b"\n```', []],
])("finds the commands of a spec with %s", (_, spec, commands) => expect(specCommands(spec)).toEqual(commands));
