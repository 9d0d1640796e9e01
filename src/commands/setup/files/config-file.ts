import { type Document, isMap, isSeq, parseDocument } from "yaml";
import { type Config, parseConfig } from "../../../core/formats/config.ts";
import { refused } from "../../../util/errors.ts";
import type { Draft } from "./draft.ts";
import { draftState } from "./rows.ts";
import { YAML_STYLE } from "./scenario-files.ts";
import { fillTemplate, schemaLine } from "./shipped.ts";

export const draftConfig = (draft: Draft): Config =>
  parseConfig(draft.read(draft.suite.layout.config), draft.suite.layout.config);

const addConfig = (draft: Draft) =>
  draft.add(draft.suite.layout.config, schemaLine("config") + fillTemplate("ft.yaml"));

/** A new suite is strict, unless an ft.yaml that was written beforehand says that it is not. */
export function startConfig(draft: Draft): void {
  addConfig(draft);
  draft.edit(draft.suite.layout.config, (text) => {
    const document = parseDocument(text);
    const isMapping = !document.errors.length && (!document.contents || isMap(document.contents));
    if (!isMapping || document.has("strict")) return text;
    const key = document.createNode("strict");
    key.commentBefore =
      " An error that a step reports, such as a non-zero exit, fails the run unless a check reads it.";
    document.set(key, true);
    return document.toString(YAML_STYLE);
  });
}

/** Adds to ft.yaml. Its entries and comments stay. */
export function extendConfig(draft: Draft, extend: (document: Document) => void): void {
  const file = draft.suite.layout.config;
  if (draftState(draft).holder === "executor") {
    throw refused(
      `the executor holds the turn, and a change to ${file} would void its run`,
      "Wait for its push, or take the turn back with `ft reclaim`.",
    );
  }
  addConfig(draft);
  draft.edit(file, (text) => {
    const document = parseDocument(text);
    extend(document);
    return document.toString(YAML_STYLE);
  });
}

export function appendToConfig(draft: Draft, key: "setup" | "env", entries: string[]): void {
  const present = draftConfig(draft)[key].map((entry) => [entry].flat().join(" "));
  const missing = [...new Set(entries)].filter((entry) => !present.includes(entry));
  if (!missing.length) return;
  extendConfig(draft, (document) => {
    if (!isSeq(document.get(key))) document.set(key, document.createNode([]));
    for (const entry of missing) document.addIn([key], entry);
  });
}
