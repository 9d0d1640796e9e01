import type { Config } from "../suite/config.ts";
import { secretValues, type Variables } from "./secret-values.ts";
import { findSpans } from "./spans.ts";

export interface SecretPlace {
  line: number;
  column: number;
  /** A variable's name or a kind of key, never the secret. */
  what: string;
}

/** Where a text holds secrets, counting from 1. `sources` are the variables whose secret values to look for. */
export function findSecrets(text: string, config: Config, sources: Variables[] = [process.env]): SecretPlace[] {
  const [spans = []] = findSpans([text], config, secretValues(sources));
  let line = 1;
  let lineStart = 0;
  let lineEnd = text.indexOf("\n");
  return spans.map(({ start, what }) => {
    for (; lineEnd >= 0 && lineEnd < start; lineEnd = text.indexOf("\n", lineStart)) {
      line++;
      lineStart = lineEnd + 1;
    }
    return { line, column: start - lineStart + 1, what };
  });
}
