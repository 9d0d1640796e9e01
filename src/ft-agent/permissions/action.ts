/** What a tool call would do, in the terms that permission is decided in. */
export interface Action {
  tool: string;
  /** `internal` touches only the agent's own state; `external` is a call to an MCP server. */
  effect: "internal" | "read" | "fetch" | "write" | "shell" | "external";
  /** The call's main argument: a path, a command, a URL. */
  subject: string;
  input: unknown;
}

export const onlyLooks = (effect: Action["effect"] | undefined): boolean => effect === "read" || effect === "fetch";

export type Mode = "default" | "acceptEdits" | "bypassPermissions" | "dontAsk" | "plan" | "auto";
