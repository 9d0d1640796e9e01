// Who is to blame for an error on the live tier, and whether the client got over it.
import { isDeepStrictEqual } from "node:util";
import type { WireProtocol } from "../protocols/protocol.ts";
import type { Exchange, ModelError, ModelRequest } from "../traffic/exchange.ts";

/** Statuses that blame the request itself. */
const BAD_REQUEST = [400, 413, 422];

const TOO_LONG = /too (long|large)|context.(length|window)|exceeds the maximum|token (count|limit)/i;

const lastSaid = ({ messages }: ModelRequest) => messages.findLast(({ role }) => role !== "system");

/** Whether `later` is the client's next try at what `failed` asked, though it may have changed its settings. */
export function isRetry(failed: Exchange, error: ModelError, later: Exchange): boolean {
  const [one, other] = [failed.request, later.request];
  const names = ({ tools }: ModelRequest) => tools.map(({ name }) => name);
  const sameCaller =
    one.system === other.system || (one.tools.length > 0 && isDeepStrictEqual(names(one), names(other)));
  if (one.kind !== other.kind || !sameCaller) return false;
  if (isDeepStrictEqual(lastSaid(one), lastSaid(other))) return true;
  // Or it changed the conversation: made it shorter, or mended its last message.
  const shortened = error.status === 413 || TOO_LONG.test(error.message);
  const { length } = one.messages;
  const mended =
    length > 1 && length === other.messages.length && isDeepStrictEqual(one.messages[0], other.messages[0]);
  return failed.step === later.step && (shortened || mended);
}

/** `model` is ft.yaml's `live.model`. */
export function blameFor(
  request: ModelRequest,
  { status, message }: ModelError,
  { upstream }: WireProtocol,
  model: string | undefined,
): { who: "system" | "other"; problem: string } {
  const refused = BAD_REQUEST.includes(status) || status === request.fault?.status;
  if (!refused || upstream.accountFault.test(message)) return { who: "other", problem: message };
  if (request.fault || !model || model === request.model) return { who: "system", problem: message };
  const swap = `ft.yaml's live.model sent this request to ${model} in place of ${request.model}, which may be the cause`;
  return { who: "other", problem: `${message}\n${swap}. Choose a model that takes the same settings, or remove it.` };
}
