// json-p3 parses a path. Its tree is turned into this plain one, which walk.ts and filter.ts evaluate.
import { JSONPathEnvironment, type JSONPathQuery, JSONPathSyntaxError, jsonpath, type Token, TokenKind } from "json-p3";
import * as z from "zod";
import { messageOf } from "../../util/errors.ts";
import { exactNumber } from "../../util/json.ts";

export type Selector =
  | { kind: "name"; name: string }
  | { kind: "index"; index: number }
  | { kind: "wildcard" }
  | { kind: "slice"; start: number | undefined; stop: number | undefined; step: number }
  | { kind: "filter"; condition: Condition };

export interface Segment {
  /** `..` */
  descends: boolean;
  selectors: Selector[];
}

export interface Query {
  kind: "query";
  /** It starts at `@`, not at `$`. */
  relative: boolean;
  segments: Segment[];
}

export type Operand =
  | Query
  | { kind: "literal"; value: unknown }
  | { kind: "length"; of: Operand }
  | { kind: "count" | "value"; of: Query };

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "match", "search"] as const;

export interface Comparison {
  kind: (typeof COMPARISONS)[number];
  left: Operand;
  right: Operand;
}

export type Condition =
  | Comparison
  | { kind: "&&" | "||"; left: Condition; right: Condition }
  | { kind: "!"; of: Condition }
  | { kind: "exists"; of: Query };

const { selectors, expressions } = jsonpath;
type Expression = jsonpath.expressions.FilterExpression;

const environment = new JSONPathEnvironment();

// json-p3 refuses `0.5` and rounds large integers, and has no option for either.
type Parser = { tokenMap: Map<TokenKind, (stream: { current: Token }) => Expression> };
(environment as unknown as { parser: Parser }).parser.tokenMap.set(TokenKind.NUMBER, ({ current }) => {
  const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(current.value);
  const value = isNumber ? exactNumber(current.value) : undefined;
  if (value !== undefined) return new expressions.NumberLiteral(current, value as number);
  throw new JSONPathSyntaxError(isNumber ? "a number that cannot be held exactly" : "invalid number literal", current);
});

function toOperand(expression: Expression): Operand {
  if (expression instanceof expressions.FilterQuery) return toFilterQuery(expression);
  if (expression instanceof expressions.FilterExpressionLiteral) {
    return { kind: "literal", value: "value" in expression ? expression.value : null };
  }
  if (expression instanceof expressions.FunctionExtension) {
    const { name, args } = expression;
    if (name === "length") return { kind: name, of: toOperand(args[0] as Expression) };
    if (name === "count" || name === "value") return { kind: name, of: toOperand(args[0] as Expression) as Query };
  }
  throw new JSONPathSyntaxError("a test cannot be compared; to negate one, write !(…)", expression.token);
}

function toCondition(expression: Expression): Condition {
  if (expression instanceof expressions.FilterQuery) return { kind: "exists", of: toFilterQuery(expression) };
  if (expression instanceof expressions.PrefixExpression) return { kind: "!", of: toCondition(expression.right) };
  const [kind, left, right] =
    expression instanceof expressions.InfixExpression
      ? [expression.operator, expression.left, expression.right]
      : expression instanceof expressions.FunctionExtension
        ? [expression.name, ...expression.args]
        : [];
  if (left && right && (kind === "&&" || kind === "||"))
    return { kind, left: toCondition(left), right: toCondition(right) };
  const comparison = COMPARISONS.find((one) => one === kind);
  if (left && right && comparison) return { kind: comparison, left: toOperand(left), right: toOperand(right) };
  throw new JSONPathSyntaxError("a value must be compared", expression.token);
}

function toSelector(selector: jsonpath.JSONPathSelector): Selector {
  if (selector instanceof selectors.NameSelector) return { kind: "name", name: selector.name };
  if (selector instanceof selectors.IndexSelector) return { kind: "index", index: selector.index };
  if (selector instanceof selectors.WildcardSelector) return { kind: "wildcard" };
  if (selector instanceof selectors.SliceSelector) {
    return { kind: "slice", start: selector.start, stop: selector.stop, step: selector.step ?? 1 };
  }
  if (selector instanceof selectors.FilterSelector) {
    return { kind: "filter", condition: toCondition(selector.expression.expression) };
  }
  throw new JSONPathSyntaxError("unknown selector", selector.token);
}

function toQuery({ segments }: JSONPathQuery, relative: boolean): Query {
  const toSegment = ({ token, selectors }: jsonpath.JSONPathSegment): Segment => {
    if (!selectors.length) throw new JSONPathSyntaxError("`..` needs a name or a selector after it", token);
    return { descends: token.kind === TokenKind.DDOT, selectors: selectors.map(toSelector) };
  };
  return { kind: "query", relative, segments: segments.map(toSegment) };
}

const toFilterQuery = (expression: jsonpath.expressions.FilterQuery) =>
  toQuery(expression.path, expression instanceof expressions.RelativeQuery);

const PLAIN_SEGMENT = /\.([A-Za-z_]\w*)|\[(0|[1-9]\d{0,8})\]|\[\*\]/gy;

/** Most paths are only names, indexes and `[*]`. Reading those here spares `ft verdict` the parser's cold start. */
function readPlainPath(path: string): Query | undefined {
  const parts = [...path.slice(1).matchAll(PLAIN_SEGMENT)];
  if (`$${parts.map(([text]) => text).join("")}` !== path) return undefined;
  const segments = parts.map(([, name, index]): Segment => {
    const selector: Selector = name
      ? { kind: "name", name }
      : index
        ? { kind: "index", index: Number(index) }
        : { kind: "wildcard" };
    return { descends: false, selectors: [selector] };
  });
  return { kind: "query", relative: false, segments };
}

const MOST_COMPILED = 5000;
const compiled = new Map<string, Query>();

/** Throws the parser's error on a text that is not an RFC 9535 JSONPath. */
export function compilePath(path: string): Query {
  if (compiled.size > MOST_COMPILED) compiled.clear();
  const query = compiled.get(path) ?? readPlainPath(path) ?? toQuery(environment.compile(path), false);
  compiled.set(path, query);
  return query;
}

/** The parser's reason and its place, without the parts of the path that it quotes: `lint` must not show a criterion. */
function explainRefusal(path: string, error: unknown): string {
  if (!path.startsWith("$")) return "start it with `$`";
  const reason = messageOf(error)
    .replace(/ \('.*':\d+\)$/s, "")
    .replace(/ ?(\(.+\)(?= must)|'[^']{3,}')/gs, (quoted) => (/^ ?'TOKEN_\w+'$/.test(quoted) ? quoted : ""));
  const at = (error as { token?: Token }).token?.index;
  return at === undefined ? reason : `${reason}, at character ${at + 1}`;
}

export const pathSchema = z.string().check((context) => {
  try {
    compilePath(context.value);
  } catch (error) {
    const message = `not an RFC 9535 JSONPath; ${explainRefusal(context.value, error)}`;
    context.issues.push({ code: "custom", message, input: context.value });
  }
});

/** Whether the path visits each value of the evidence once at most. */
export const isLinear = ({ segments }: Query) =>
  segments.every(({ descends, selectors }) => !descends && selectors.length === 1 && selectors[0]?.kind !== "filter");
