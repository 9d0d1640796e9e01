import { createParser } from "eventsource-parser";
import { hasGap } from "../../core/formats/markers.ts";
import { isRecord, stringifyJson, tryParseJson } from "../../util/json.ts";
import { type Body, type ModelError, type ModelRequest, NO_USAGE, type Reply } from "../traffic/exchange.ts";
import type { WireProtocol } from "./protocol.ts";

/** An error that came with the status 200. Every API puts it under `error`, or calls the event so. */
function errorIn(event: Body): ModelError | undefined {
  const error = event.error ?? (isRecord(event.response) && event.response.error);
  if (!error && event.type !== "error") return undefined;
  return { status: 200, message: stringifyJson(error || event), midStream: true };
}

/** Reads a provider's successful response, streamed or whole, as its text arrives. */
export class ResponseReader {
  /** The last event of a stream has come, though the connection may still be open. */
  sawLast = false;
  private text = "";
  private readonly events: unknown[] = [];
  private readonly parser = createParser({
    onEvent: ({ data }) => {
      const event = tryParseJson(data);
      if (data && data !== "[DONE]") this.events.push(event);
      this.sawLast ||= data === "[DONE]" || (isRecord(event) && this.protocol.isLastEvent(event));
    },
  });

  constructor(
    private readonly protocol: WireProtocol,
    private readonly request: ModelRequest,
  ) {}

  push(text: string): void {
    this.text += text;
    this.parser.feed(text);
  }

  /** What has come so far. `cut` is set if it has no ending. Throws on a text that is not of this API. */
  read(): Reply {
    const reply = this.assemble();
    const inexact = reply.body && hasGap(stringifyJson(reply.body)) && !hasGap(this.text);
    return inexact ? { ...reply, lost: [...(reply.lost ?? []), "a number of too many digits, or a key twice"] } : reply;
  }

  private assemble(): Reply {
    const { protocol, request } = this;
    const whole = tryParseJson(this.text);
    // Gemini may stream one JSON list, and may end a stream of events with an error that is no event.
    const trailing = tryParseJson(
      this.text
        .trimEnd()
        .split(/\n\r?\n/)
        .at(-1) ?? "",
    );
    const events = whole === undefined ? [...this.events, ...(trailing ? [trailing] : [])] : [whole].flat();
    if (!events.every(isRecord)) throw new Error("it holds something that is not a JSON object");
    const error = events.map(errorIn).find(Boolean);
    if (isRecord(whole) && !error) return { ...protocol.readReply(whole, request), body: whole };
    const { body, ended, lost } = protocol.fromStream(isRecord(whole) ? [] : events.filter((one) => !errorIn(one)));
    if (ended && !error) return { ...protocol.readReply(body, request), body, ...(lost.length > 0 && { lost }) };
    return { ...this.readUnfinished(body), ...(error ? { error } : { cut: true }), lost };
  }

  private readUnfinished(body: Body): Reply {
    try {
      const { stop, stopAs, ...reply } = this.protocol.readReply(body, this.request);
      return { ...reply, ...(this.events.length > 0 && { body }) };
    } catch {
      // Too little came to be a reply.
      return { calls: [], usage: NO_USAGE };
    }
  }
}
