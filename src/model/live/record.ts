import type { Exchange, Responder } from "../exchange.ts";
import type { Timeline } from "../timeline.ts";
import type { Generaliser } from "./generalise.ts";
import { askedIn, type RecordedExchange } from "./recording.ts";

/** Hands `save` the exchanges, in general form, once the responder has finished. */
export function withRecording(
  responder: Responder,
  timeline: Timeline,
  generaliser: Generaliser,
  save: (exchanges: RecordedExchange[]) => void,
): Responder {
  const seen: { step: string; exchange: Exchange; reply?: Exchange["reply"] }[] = [];
  return {
    async respond(exchange, signal) {
      const entry: (typeof seen)[number] = { step: timeline.step, exchange };
      seen.push(entry);
      entry.reply = await responder.respond(exchange, signal);
      return entry.reply;
    },
    async finish() {
      await responder.finish?.();
      // A run is saved only if each error was retried with success, and the retry is what a replay answers.
      const exchanges = seen
        .filter(({ reply }) => !reply?.error)
        .map(({ step, exchange, reply }) => ({
          step,
          request: generaliser.request(askedIn(exchange.request)),
          reply:
            reply &&
            generaliser.reply({ thinking: reply.thinking, text: reply.text, calls: reply.calls, usage: reply.usage }),
        }));
      save(exchanges);
    },
  };
}
