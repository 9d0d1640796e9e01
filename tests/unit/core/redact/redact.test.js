import { homedir } from "node:os";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { configSchema } from "../../../../src/core/formats/config.ts";
import { createRedactor, findSecrets, redactFile, redactValue } from "../../../../src/core/redact/redact.ts";
import { createToken, TOKEN_SHAPE } from "../../../../src/core/redact/secret-values.ts";

// The real mechanism, with a fiftieth of the wait for the one pattern that never ends.
const hurry = vi.hoisted(() => ({ by: 1 }));
vi.mock("../../../../src/util/deadline.ts", async (original) => {
  const { withDeadline } = await original();
  return { withDeadline: (work, milliseconds) => withDeadline(work, milliseconds / hurry.by) };
});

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

  test.each(["", "a", "ab"])("a variable's value goes from base64 after %j", (before) => {
    const encoded = Buffer.from(`${before}${SECRET}`).toString("base64");
    expect(clean(encoded)).toMatch(/^.{0,4}\[ft:redacted DB_PASSWORD\].{0,4}$/);
  });

  test("more names count, and so does the password in any variable's URL", () => {
    const more = {
      MYSQL_PWD: "first-one",
      APP_SECRETKEY: "second-one",
      DB_URL: "pg://u:third%21one@h",
      PWD: "/some/folder",
    };
    const [text] = createRedactor(config, [{ ...more, TEST_URL: "pg://postgres:postgres@h" }])([
      "first-one second-one third!one /some/folder postgres",
    ]);
    expect(text).toBe("[ft:redacted MYSQL_PWD] [ft:redacted APP_SECRETKEY] [ft:redacted DB_URL] /some/folder postgres");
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
    [`\x1b[32mghp_${body(36)}\x1b[0m`, "\x1b[32m[ft:redacted GitHub token]\x1b[0m"],
    [`key%3Dghp_${body(36)}`, "key%3D[ft:redacted GitHub token]"],
    [`authorization: \x1b[32m'Token ${body(9)}'`, "authorization: \x1b[32m'Token [ft:redacted authorization header]'"],
    [`["Authorization", "Basic ${body(22)}=="]`, '["Authorization", "Basic [ft:redacted basic credentials]"]'],
    ["pg://u:%24ecr3t@h pg://u:$ecr3T@h", "pg://u:[ft:redacted URL password]@h pg://u:[ft:redacted URL password]@h"],
    [`/me?access_token=${body(20)}&a=1`, "/me?access_token=[ft:redacted URL token]&a=1"],
    [`https://hooks.slack.com/services/T1/B2/${body(24)}`, "https://hooks.slack.com/services/[ft:redacted webhook]"],
    [`-----BEGIN ${"PRIVATE"} KEY-----\n${body(99)}\n${body(99)}xxxx`, "[ft:redacted private key]"],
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
    "pg://u:${DB_PASS}@h pg://u:$DB_PASS@h pg://u:%s@h pg://u:<secret>@h pg://u:***@h",
    '"Basic internationalisation"',
  ])("leaves %s", (text) => {
    expect(clean(text)).toBe(text);
  });

  test("a pattern that backtracks without end is stopped", () => {
    hurry.by = 50;
    onTestFinished(() => Object.assign(hurry, { by: 1 }));
    const stuck = createRedactor(configSchema.parse({ redact: ["(a+)+$"] }), []);
    expect(() => stuck([`${"a".repeat(60)}!`])).toThrow(/redact pattern 1 in ft.yaml was stopped/);
  });
});

test("whole paths get their names, with no marker", () => {
  expect(clean(`/tmp/w/a /tmp/w/h/b /tmp/wide /x/tmp/w file:///tmp/w \x1b[1m/tmp/w ${homedir()}/c`)).toBe(
    "${workspace}/a ${home}/b /tmp/wide /x/tmp/w file://${workspace} \x1b[1m${workspace} ~/c",
  );
});

describe("escapes", () => {
  const PASSWORD = `Tr0ub&3!<h'r "s"/é+%41😀`;
  const sources = [{ DB_PASSWORD: PASSWORD }];
  const hide = (text) => createRedactor({ redact: [] }, sources)([text])[0];
  const unit = (text) => `\\u${text.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const ENTITIES = { "&": "&amp;", "<": "&lt;", '"': "&quot;", "'": "&#039;" };
  const json = (text) => JSON.stringify(text).slice(1, -1);
  const ENCODERS = {
    "Go's JSON": (text) => json(text).replace(/[&<>]/g, unit),
    ".NET's JSON": (text) => text.replace(/[^\w !/%;#]/g, (one) => unit(one).toUpperCase().replace("U", "u")),
    "PHP's JSON": (text) =>
      json(text)
        .replaceAll("/", "\\/")
        .replace(/[^ -~]/g, unit),
    "JSON that escapes everything": (text) => text.split("").map(unit).join(""),
    "HTML that escapes everything": (text) => [...text].map((one) => `&#${one.codePointAt(0)};`).join(""),
    "a form": (text) => new URLSearchParams({ p: text }).toString().slice(2),
    "a URL in lower case": (text) => encodeURIComponent(text).replace(/%../g, (one) => one.toLowerCase()),
    HTML: (text) => text.replace(/[&<"']/g, (one) => ENTITIES[one]),
    "HTML by number": (text) => text.replace(/\W/gu, (one) => `&#x${one.codePointAt(0).toString(16)};`),
  };

  test.each(Object.keys(ENCODERS))("a secret is found in %s, and in that inside JSON", (name) => {
    const encode = ENCODERS[name];
    for (const text of [encode(PASSWORD), json(encode(PASSWORD)), ENCODERS["Go's JSON"](encode(PASSWORD))]) {
      expect(hide(`(${text})`)).toBe("([ft:redacted DB_PASSWORD])");
    }
    const other = encode(PASSWORD.replace("3", "4"));
    expect(hide(other)).toBe(other);
  });

  test("a long secret gets one marker", () => {
    const long = Array.from({ length: 2000 }, (_, at) => `${at}&/`).join("");
    const redactLong = createRedactor({ redact: [] }, [{ SIGNING_KEY: long }]);
    expect(redactLong([`(${ENCODERS.HTML(long)})`])).toEqual(["([ft:redacted SIGNING_KEY])"]);
  });

  test("the scan reads what a JSON string stands for", () => {
    const text = '{\n  "a": "cust\\u002d12",\n  "b": "pg:\\/\\/u:s3cr3t@h",\n  "c": "a\\nb"\n}';
    expect(findSecrets(text, config, [])).toEqual([
      { line: 2, column: 8, what: "pattern 1" },
      { line: 3, column: 8, what: "URL password" },
    ]);
  });
});

describe("connection strings", () => {
  test.each([
    ["DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=@;EndpointSuffix=x", "ZmFrZWZha2U+/1=="],
    ["Server=db;User Id=sa;Password=@;", "pa&ss w0rd"],
    ["Driver={SQL};Pwd={@};Server=db", "se;cret12"],
    ["host=db password=@ dbname=shop", "s3cret-one"],
    ["host=db password='@'", "a s3cret one"],
    ["jdbc:postgresql://db/shop?user=sa&password=@&ssl=true", "s3cret-one"],
    ["jdbc:mysql://sa:@@db/shop", "s3cret/one"],
    ["sa:@@tcp(db:3306)/shop", "s3cret-one"],
    ["redis://:@@db", "correcthorsebatterystaple"],
    ["db:6380,password=@,ssl=True", "s3cret-one"],
  ])("the secret in %s goes, also when it is printed alone", (form, secret) => {
    const value = form.replace("@", secret);
    const [whole, alone] = createRedactor({ redact: [] }, [{ DB: value }])([value, secret]);
    expect(alone).toBe("[ft:redacted DB]");
    expect(whole).toContain(value.slice(0, value.indexOf(secret) - 1));
    expect(whole).not.toContain(secret.slice(-5));
    expect(findSecrets(whole, { redact: [] }, [{ DB: value }])).toEqual([]);
  });

  test.each([
    ["Server=db;Password=a&b1;Encrypt=true", "Server=db;Password=#;Encrypt=true"],
    ["password='a b' host=db", "password=# host=db"],
    ["jdbc:mysql://db/x?password=ab1&ssl=1", "jdbc:mysql://db/x?password=#&ssl=1"],
  ])("%s is redacted though no variable holds it", (text, expected) => {
    expect(clean(text)).toBe(expected.replace("#", "[ft:redacted connection password]"));
    expect(findSecrets(clean(text), config, [])).toEqual([]);
  });

  test("what is no secret stays", () => {
    const sources = [
      { DB: "mongodb://db:27017/shop?authSource=accounts1&authMechanism=SCRAM-SHA-256", keyFile: "/etc/a/key" },
    ];
    const text =
      "accounts1 SCRAM-SHA-256 /etc/a/key\nlogin password=hunter22\nHost=db;Password=${PASS};\nconnect(host=h, password=given)";
    expect(createRedactor({ redact: [] }, sources)([text])).toEqual([text]);
  });
});

describe("JSON", () => {
  test("a number that holds a secret becomes a marker alone, whatever its size", () => {
    const value = [148151623.5, 123456789048151623123n, 123456789012345678901n];
    expect(redactValue(value, redact)).toEqual(["[ft:redacted PIN_SECRET]", "[ft:redacted PIN_SECRET]", value[2]]);
    expect(redactFile("a.json", '["cust-1", 123456789012345678901]', redact)).toContain("123456789012345678901\n");
  });

  test("keys that become the same all survive, with a marker", () => {
    const value = { "/tmp/w/a": 1, "${workspace}/a": 2, "[ft:redacted pattern 1] 3": 3, "cust-1": 4, "cust-2": 5 };
    const entries = Object.entries(redactValue(value, redact));
    expect(entries.map(([, item]) => item)).toEqual([1, 2, 3, 4, 5]);
    expect(entries.filter(([key]) => !key.includes("[ft:redacted "))).toEqual([["${workspace}/a", 2]]);
  });

  test("a secret cannot hide behind a repeated key", () => {
    expect(redactFile("a.json", '{"a": "cust\\u002d12", "a": 1}', redact)).not.toContain("12");
  });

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

test("tokens differ, keep their shape and hold no number that could pass for a status", () => {
  const tokens = Array.from({ length: 200 }, createToken);
  expect(new Set(tokens).size).toBe(200);
  expect(tokens.join(" ").match(TOKEN_SHAPE)).toEqual(tokens);
  expect(tokens.filter((token) => /\d\d/.test(token))).toEqual([]);
});
