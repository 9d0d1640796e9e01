// Random evidence, and random checks that are aimed at it, so that many of them hold and many only just fail.
import { query } from "json-p3";
import { isRecord } from "../../src/util/json.ts";

export const SEED = Number(process.env.FT_SEED ?? 1);
export const caseCount = (quick) => Number(process.env.FT_CASES ?? quick);

/** Mulberry32. */
export function createRandom(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  const pick = (items) => items[below(items.length)];
  return {
    below,
    pick,
    chance: (share) => next() < share,
    oneOf: (...makers) => pick(makers)(),
    several: (most, make) => Array.from({ length: below(most + 1) }, make),
  };
}

// Libraries that know no bigint get these in place of 64-bit integers. They have the same order and last digits.
const STAND_INS = [7_000_000_700, 7_000_000_789, 7_000_000_790, 7_000_000_800];
const BIG_START = "1234567890123456";

/** Evidence or a check, with its stand-ins made into the integers that they stand for. */
export function withBigIntegers(value) {
  if (typeof value === "number") return value > 7e9 ? BigInt(BIG_START + String(value).slice(-3)) : value;
  if (typeof value === "string") return value.replace(/7000000(?=\d{3})/g, BIG_START);
  if (Array.isArray(value)) return value.map(withBigIntegers);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withBigIntegers(item)]));
}

const KEYS = ["status", "error", "name", "tags", "id", "isError", "cust-111"];
export const TYPOS = ["stauts", "errors", "isEror"];
const WORDS = ["ok", "failed", "error", "errors", "no error here", "ok then failed", "cust-111", "cust-222", "12", ""];
const ACCENTED = ["échec", "e\u0301chec", "\ufffdchec", "un échec ok"];
const NUMBERS = [0, 1, 2, 12, 111, 1.5, -1, ...STAND_INS];
const PATTERNS = ["error", "^ok", "ed$", "^ok$", "error\\b", "\\berror", "^\\w+$", "\\d", "^[^f]*$", "o.*d", "chec"];
const LOOKAROUNDS = ["^(?!.*failed)", "(?<!no )error", "^(?=.*ok)", "error(?=\\b)", "(?<=^)[ef]", "(?=.*r$)e"];
const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

const membersOf = (value) => (typeof value === "object" && value !== null ? Object.values(value) : []);

/** With `accents`, texts may be in either Unicode form, or hold U+FFFD. */
export function createGenerator(random, { accents }) {
  const { below, pick, chance, oneOf, several } = random;
  const word = () => pick(accents && chance(0.15) ? ACCENTED : WORDS);
  const scalar = () =>
    oneOf(
      word,
      word,
      () => pick(NUMBERS),
      () => pick([true, false, null]),
    );
  const pattern = () => (accents && chance(0.1) ? "échec" : pick(chance(0.25) ? LOOKAROUNDS : PATTERNS));
  const anyKey = () => pick(chance(0.2) ? TYPOS : KEYS);

  /** A maker of values that are mostly alike, as a list's members are. */
  function maker(depth) {
    const kind = depth ? below(5) : 0;
    if (kind === 0) return pick([word, word, () => pick(NUMBERS), () => pick(STAND_INS), () => chance(0.5), scalar]);
    if (kind <= 2) {
      const member = maker(depth - 1);
      return () => several(4, () => (chance(0.05) ? scalar() : member()));
    }
    const fields = [pick(KEYS), ...several(3, () => pick(KEYS))].map((key) => [
      key,
      maker(below(depth)),
      pick([1, 1, 0.5]),
    ]);
    return () => Object.fromEntries(fields.flatMap(([key, make, share]) => (chance(share) ? [[key, make()]] : [])));
  }

  function evidence() {
    const make = maker(3);
    const step = () => {
      const json = [make()].map((value) => (membersOf(value).length ? value : [value]))[0];
      return {
        exitCode: below(2),
        stdout: JSON.stringify(json).replaceAll("7000000", ""),
        stderr: word(),
        json,
        outcome: "completed",
      };
    };
    return { tokens: { word: word(), number: pick(NUMBERS) }, steps: { a: step(), b: step() } };
  }

  const keyIn = (values) => {
    const keys = values.filter(isRecord).flatMap(Object.keys);
    return keys.length && chance(0.8) ? pick(keys) : anyKey();
  };
  const near = (values) => (values.length && chance(0.7) ? pick(values) : scalar());
  const literal = (values) => JSON.stringify(near(values.filter((value) => !(value instanceof Object))));

  function condition(members, depth = 2) {
    const key = members.some(isRecord) ? keyIn(members) : undefined;
    const own = key === undefined ? "@" : `@['${key}']`;
    const values =
      key === undefined
        ? members
        : members.flatMap((member) => (isRecord(member) && key in member ? [member[key]] : []));
    const sign = () => pick(["==", "==", "!=", "!=", "<", "<=", ">", ">="]);
    const simple = [
      () => `${own} ${sign()} ${literal(values)}`,
      () => `${own} ${sign()} ${literal(values)}`,
      () => `${own} ${sign()} ${pick([`@['${keyIn(members)}']`, "$.tokens.word", "$.tokens.number"])}`,
      () => pick([own, `${own}[*]`, `${own}[1]`, `@..['${anyKey()}']`]),
      () => `${pick(["search", "match"])}(${own}, ${pick(["'error'", "'o.*'", "'cust-1+'", "$.tokens.word"])})`,
      () => `${pick([`length(${own})`, `count(${own}[*])`, `value(${own}[*])`])} ${sign()} ${below(4)}`,
      () => `${own}[?@ ${sign()} ${literal(values.flatMap(membersOf))}]`,
    ];
    if (values.some(Array.isArray)) simple.push(...Array(3).fill(() => `length(${own}) ${sign()} ${below(4)}`));
    simple.push(() => pick([`!@['${pick(TYPOS)}']`, `@['${anyKey()}'] != ${literal(values)}`]));
    const inner = () => condition(members, depth - 1);
    if (!depth || chance(0.65)) return oneOf(...simple);
    return oneOf(
      () => `!(${inner()})`,
      () => `(${inner()}) && (${inner()})`,
      () => `(${inner()}) || (${inner()})`,
    );
  }

  function segment(values) {
    const members = values.flatMap(membersOf);
    const filter = () => `[?${condition(members)}]`;
    if (chance(0.08))
      return oneOf(
        () => `..['${anyKey()}']`,
        () => `..${filter()}`,
        () => "..[*]",
      );
    if (values.some(Array.isArray) !== chance(0.03)) {
      return oneOf(
        () => "[*]",
        () => "[*]",
        filter,
        filter,
        () => pick(["[0]", "[1]", "[-1]", "[-2]", "[-2]", "[0,1]", "[:2]", "[1:]", "[-2:]", "[::-1]"]),
      );
    }
    return chance(0.75)
      ? `['${keyIn(values)}']`
      : oneOf(
          () => "[*]",
          filter,
          () => `['${keyIn(values)}','${anyKey()}']`,
        );
  }

  const valuesAt = (segments, raw) => query(`$${segments.join("")}`, raw).values();

  /** A path as its segments. */
  function path(raw) {
    const step = chance(0.1) ? "[*]" : pick(["['a']", "['b']"]);
    const field = chance(0.85) ? "['json']" : pick(["['stdout']", "['stderr']", "['exitCode']", `..['${anyKey()}']`]);
    const segments = chance(0.04) ? ["['steps']", `..['${anyKey()}']`] : ["['steps']", step, field];
    for (let more = below(4) + 1; more > 0; more--) {
      const values = valuesAt(segments, raw);
      if (!values.some((value) => value instanceof Object) && chance(0.95)) break;
      if (chance(0.85)) segments.push(segment(values));
    }
    return segments;
  }

  function schema(value, depth = 2) {
    const inner = (of = value) => (depth ? schema(of, depth - 1) : chance(0.8));
    const member = () => inner(near(membersOf(value)));
    const key = keyIn([value]);
    // Further down, the naive grader's library wrongly lets `unevaluated…` see what a parent schema looked at.
    const rest = (plain, unevaluated) => (depth === 2 && chance(0.5) ? unevaluated : plain);
    const size = () => Math.max(0, (typeof value === "string" ? value.length : membersOf(value).length) + below(3) - 1);
    const ofAny = [
      () => ({
        type: chance(0.6) ? (value === null ? "null" : Array.isArray(value) ? "array" : typeof value) : pick(TYPES),
      }),
      () => (chance(0.5) ? { const: near([value]) } : { enum: [near([value]), scalar()] }),
      () => ({ not: inner() }),
      () => ({ [pick(["allOf", "anyOf", "oneOf"])]: [inner(), inner()] }),
      // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
      () => ({ if: inner(), then: inner(), else: inner() }),
    ];
    const ofType = {
      string: [() => ({ [pick(["minLength", "maxLength"])]: size() }), () => ({ pattern: pattern() })],
      number: [
        () => ({ [pick(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"])]: pick([value, ...NUMBERS]) }),
        () => ({ multipleOf: pick([2, 5, 0.5]) }),
      ],
      array: [
        () => ({ [pick(["minItems", "maxItems"])]: size() }),
        () => ({ items: member() }),
        () => ({ prefixItems: [member(), member()], [rest("items", "unevaluatedItems")]: member() }),
        () => ({ contains: member(), ...(chance(0.5) && { minContains: below(3), maxContains: below(3) }) }),
        () => ({ uniqueItems: true }),
      ],
      object: [
        () => ({ required: [key] }),
        () => ({ [pick(["minProperties", "maxProperties"])]: size() }),
        () => ({ properties: { [key]: inner(value[key] ?? null) } }),
        () => ({ properties: { [key]: true }, [rest("additionalProperties", "unevaluatedProperties")]: member() }),
        () => ({ patternProperties: { "^cust-1|error": member() } }),
        () => ({ propertyNames: inner(key) }),
        () => (chance(0.5) ? { dependentRequired: { [key]: [anyKey()] } } : { dependentSchemas: { [key]: inner() } }),
      ],
    };
    const type = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
    return ofType[type] && chance(0.6) ? { type, ...oneOf(...ofType[type]) } : oneOf(...ofAny);
  }

  const reference = () => ({
    from: pick(["$.tokens.word", "$.tokens.number", "$.steps.b.stderr", "$.steps.b.json", "$.steps.b.json[*]"]),
  });
  const operand = (values) => (chance(0.15) ? reference() : near(values));

  function valueTest(values, depth = 2) {
    if (depth && chance(0.3)) return { not: valueTest(values, depth - 1) };
    const value = values.length ? pick(values) : scalar();
    const tests = [() => ({ equals: operand([value]) }), () => ({ schema: schema(value) })];
    if (typeof value === "string") {
      const part = (from) => (chance(0.5) && value.slice(from, from + 1 + below(6))) || word() || "ok";
      tests.push(
        () => ({ contains: chance(0.2) ? reference() : part(below(4)) }),
        () => ({ startsWith: part(0) }),
        () => ({ matches: pattern() }),
      );
    }
    if (typeof value === "number") tests.push(() => ({ [pick(["gte", "lte"])]: pick([value, ...NUMBERS]) }));
    if (Array.isArray(value)) tests.push(() => ({ contains: operand(value) || "ok" }));
    return { ...oneOf(...tests), ...(chance(0.1) && oneOf(...tests)) };
  }

  function selectionTest(values) {
    const count = () => Math.max(0, values.length + pick([0, 0, 0, -1, 1]));
    const listed = () =>
      (values.length ? values : [scalar()]).slice(0, chance(0.7) ? undefined : Math.max(1, values.length - 1));
    const absence = () => (chance(0.6) ? { count: 0 } : { absentOr: near(values) });
    if (!values.length)
      return oneOf(
        absence,
        absence,
        absence,
        () => ({ count: { lte: 1 } }),
        () => ({ none: valueTest(values) }),
      );
    if (values.length === 1 && chance(0.55)) return valueTest(values);
    return oneOf(
      absence,
      () => ({ count: chance(0.4) ? count() : { [pick(["gte", "gte", "lte", "equals"])]: count() } }),
      () => ({ [pick(["every", "some", "none"])]: valueTest(values) }),
      () => ({ [pick(["every", "some", "none"])]: valueTest(values) }),
      () => ({
        [pick(["set", "sequence"])]: oneOf(
          listed,
          listed,
          () => listed().toReversed(),
          () => listed().map((_, __, all) => pick(all)),
        ),
      }),
      () => valueTest(values),
    );
  }

  /** A check, and a quote for a citation of the same path. */
  function check(raw) {
    const segments = path(raw);
    const values = valuesAt(segments, raw);
    const quote = pick([String(near(values)).slice(-3), "ok", "cut", "redacted", "800"]).trim() || "ok";
    return { segments, quote, check: { path: `$${segments.join("")}`, ...selectionTest(values) } };
  }

  return { evidence, check };
}
