import { homedir } from "node:os";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findSecrets } from "../../../src/redact/find-secrets.ts";
import { createToken } from "../../../src/redact/harmless.ts";
import { createRedactor, redactFile, redactValue } from "../../../src/redact/redact.ts";
import { configSchema } from "../../../src/suite/config.ts";

const SECRET = 'Zq"9\\é/ w+7-kkkkkk';
const variables = [{ DB_PASSWORD: SECRET, PIN_SECRET: "48151623", KEY_FILE: "/etc/some/file", A_KEY: "sk-dummy-1234" }];
const config = configSchema.parse({ redact: ["(?i)cust-\\d+", "iban=(?<secret>\\w+)", "redacted"] });
const redact = createRedactor(config, variables, { "${workspace}": "/tmp/w", "${home}": "/tmp/w/h" });
const clean = (text) => redact([text])[0];

// Keys are put together here so that no scanner takes this file for a leak.
const body = (length) => "A1b2C3d4E5".repeat(10).slice(0, length);

describe("secrets", () => {
  test.each([
    ["as it is", SECRET],
    ["JSON-escaped", JSON.stringify(SECRET).slice(1, -1)],
    ["escaped twice", JSON.stringify(JSON.stringify(SECRET)).slice(3, -3)],
    ["escaped to ASCII", JSON.stringify(SECRET).slice(1, -1).replace("é", "\\u00e9")],
    ["in a URL", encodeURIComponent(SECRET)],
  ])("a variable's value goes, %s", (_, text) => {
    expect(clean(`<${text}>`)).toBe("<[ft:redacted DB_PASSWORD]>");
  });

  test("a secret that the cut split goes too", () => {
    expect(clean(`a ${SECRET.slice(0, 9)}[ft:cut at 1 MiB]`)).toBe("a [ft:redacted DB_PASSWORD][ft:cut at 1 MiB]");
    expect(clean(`ghp_${body(9)}[ft:cut at 1 MiB]`)).toBe("[ft:redacted GitHub token][ft:cut at 1 MiB]");
  });

  test.each([
    [`sk-ant-api03-${body(40)}`, "[ft:redacted Anthropic key]"],
    [`"a\\nsk-proj-${body(40)}"`, '"a\\n[ft:redacted OpenAI key]"'],
    [`id=AKIA${body(16).toUpperCase()};`, "id=[ft:redacted AWS access key];"],
    [`eyJ${body(12)}.eyJ${body(20)}.${body(20)}`, "[ft:redacted JSON web token]"],
    [`Authorization: Basic ${body(14)}==`, "Authorization: Basic [ft:redacted authorization header]"],
    [`{\\"x-api-key\\": \\"${body(12)}\\"}`, '{\\"x-api-key\\": \\"[ft:redacted authorization header]\\"}'],
    ["https://ann:p@ss@git.example/r.git", "https://ann:[ft:redacted URL password]@git.example/r.git"],
    [`https://${body(24)}@git.example/r`, "https://[ft:redacted URL token]@git.example/r"],
    [`-----BEGIN RSA ${"PRIVATE"} KEY-----\n${body(64)}\n-----END RSA PRIVATE KEY-----.`, "[ft:redacted private key]."],
    [`-----BEGIN ${"PRIVATE"} KEY-----\n${body(64)}\n${body(9)}`, "[ft:redacted private key]"],
    ["CUST-12, iban=FR76", "[ft:redacted pattern 1], iban=[ft:redacted pattern 2]"],
  ])("%s", (text, expected) => {
    expect(clean(text)).toBe(expected);
    expect(findSecrets(text, config, variables)).not.toEqual([]);
    expect(findSecrets(expected, config, variables)).toEqual([]);
  });

  test.each([
    "sk-dummy-1234",
    `sk-ant-dummy-${body(30)}`,
    `Authorization: Bearer ${createToken()}`,
    "Authorization: Bearer <token>, or Authorization: Bearer $API_KEY, or x-api-key: YOUR_KEY_1",
    "Needs authorization: administrators only. Uses Bearer authentication/authorisation.",
    "postgres://user:password@db:5432/x, ssh://git@host/r, http://localhost:3000/@scope/a",
    `task-${body(40)} and risk-assessment-for-the-whole-organisation`,
    "The file starts with -----BEGIN PRIVATE KEY-----.",
    "/etc/some/file",
  ])("leaves %s", (text) => {
    expect(clean(text)).toBe(text);
  });

  test("a pattern that backtracks without end is stopped", () => {
    const stuck = createRedactor(configSchema.parse({ redact: ["(a+)+$"] }), []);
    expect(() => stuck([`${"a".repeat(60)}!`])).toThrow(/redact pattern 1 in ft.yaml was stopped/);
  });
});

test("whole paths get their names, with no marker", () => {
  expect(clean(`/tmp/w/a /tmp/w/h/b /tmp/wide /x/tmp/w file:///tmp/w \x1b[1m/tmp/w ${homedir()}/c`)).toBe(
    "${workspace}/a ${home}/b /tmp/wide /x/tmp/w file://${workspace} \x1b[1m${workspace} ~/c",
  );
});

describe("JSON", () => {
  test("keys, numbers and header values are redacted, and no entry is lost", () => {
    const value = { "cust-1": 1, "cust-2": 48151623, Authorization: [`Bearer ${body(9)}`], n: 5 };
    expect(redactValue(value, redact)).toEqual({
      "[ft:redacted pattern 1]": 1,
      "[ft:redacted pattern 1] 1": "[ft:redacted PIN_SECRET]",
      Authorization: ["Bearer [ft:redacted authorization header]"],
      n: 5,
    });
  });

  test("a key that only ends in a header's name is redacted, as the scan expects", () => {
    const file = redactFile("a.json", JSON.stringify({ upstreamAuthorization: body(12) }), redact);
    expect(JSON.parse(file)).toEqual({ upstreamAuthorization: "[ft:redacted authorization header]" });
  });

  test("a file with nothing to remove keeps its bytes", () => {
    const text = '{ "big":12345678901234567890 }';
    expect(redactFile("a.raw.json", text, redact)).toBe(text);
  });

  test("nesting past the limit is cut and marked", () => {
    const deep = JSON.parse(`${"[".repeat(5000)}${"]".repeat(5000)}`);
    expect(JSON.stringify(redactValue(deep, redact))).toContain("[ft:cut at 100 levels]");
  });

  test("a planted secret never survives, and the file stays valid and passes the scan", () => {
    const planted = fc.property(fc.jsonValue(), fc.string(), fc.string(), (rest, before, after) => {
      const text = before + SECRET + after;
      const file = redactFile("a.json", JSON.stringify({ rest, [text]: JSON.stringify([text]) }), redact);
      expect(Object.keys(JSON.parse(file))).toHaveLength(2);
      expect(file).not.toContain("w+7-kkkkkk");
      expect(findSecrets(file, config, variables)).toEqual([]);
    });
    fc.assert(planted, { seed: 1, numRuns: 100 });
  });
});

test("the scan gives places, never the secret", () => {
  expect(findSecrets(`one\r\n\r\n  ${SECRET} cust-4\nglpat-${body(20)}`, config, variables)).toEqual([
    { line: 3, column: 3, what: "DB_PASSWORD" },
    { line: 3, column: SECRET.length + 4, what: "pattern 1" },
    { line: 4, column: 1, what: "GitLab token" },
  ]);
});
