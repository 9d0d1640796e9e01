import { isDeepStrictEqual } from "node:util";
import { stringifyJson } from "../../util/json.ts";
import type { Exchange, ModelError, Reply, Responder } from "../traffic/exchange.ts";
import type { Generaliser } from "./generalise.ts";
import { askedIn, type RecordedExchange } from "./recording.ts";

export interface Recorded {
  exchanges: RecordedExchange[];
  /** Why a replay would not give the system what it got. If there is any reason, the run must not be saved. */
  unfaithful: string[];
}

/** Errors that have nothing to do with what was asked. Status 200 stands for one in mid-stream. */
const isTransient = ({ status }: ModelError) => [200, 408, 409, 429].includes(status) || status >= 500;

const STORED_HEADERS = /^(content-type|retry-after(-ms)?|x-should-retry)$/;

function storedError({ error, verbatim }: Reply): RecordedExchange["error"] {
  if (!verbatim || verbatim.status !== error?.status || verbatim.status < 400) return undefined;
  const headers = Object.entries(verbatim.headers).filter(([name]) => STORED_HEADERS.test(name));
  return { status: verbatim.status, headers: Object.fromEntries(headers), body: verbatim.text };
}

const countRedactions = (value: unknown) => stringifyJson(value).split("[ft:redacted ").length;

/** What the general form of a reply has lost, and what the user can do about it. */
const whyUnfaithful = (general: unknown, given: unknown) =>
  countRedactions(general) > countRedactions(given)
    ? "held a secret, which a recording may not keep (give the system a ${tokens.NAME} or a key with the word dummy in its place)"
    : "held the path of your home folder, which a recording may not keep (keep that path out of prompts and tool results: use files under ${workspace} or ${project})";

/** Hands `save` the exchanges, in general form, once the responder has finished. */
export function withRecording(
  responder: Responder,
  generaliser: Generaliser,
  save: (recorded: Recorded) => void,
): Responder {
  const seen: { exchange: Exchange; answered: Promise<Reply | undefined> }[] = [];

  function record(exchange: Exchange, reply: Reply | undefined, refuse: (why: string) => void): RecordedExchange {
    const asked = { step: exchange.step, request: generaliser.request(askedIn(exchange.request)) };
    if (!reply) return asked;
    function generalise<T>(given: T): T {
      const general = generaliser.reply(given);
      if (!generaliser.isFaithful(general, given)) refuse(whyUnfaithful(general, given));
      return general;
    }
    if (reply.error) {
      const error = storedError(reply);
      if (!error) refuse("broke off, and the same request was not sent again");
      return { ...asked, error: generalise(error) };
    }
    for (const what of new Set(reply.lost)) refuse(`held ${what}, which ft cannot store`);
    const response = generalise(reply.body);
    generaliser.keepIdsOf(reply);
    return { ...asked, response, ...(reply.cut && { unfinished: true }) };
  }

  return {
    async respond(exchange, signal, relay) {
      const answered = (async () => responder.respond(exchange, signal, relay))();
      seen.push({ exchange, answered: answered.catch(() => undefined) });
      return answered;
    },
    async finish() {
      const all = await Promise.all(seen.map(async ({ exchange, answered }) => ({ exchange, reply: await answered })));
      await responder.finish?.();
      const isSentAgain = (at: number, { request }: Exchange) =>
        all
          .slice(at + 1)
          .some(
            ({ exchange, reply }) =>
              reply && !reply.error && isDeepStrictEqual(askedIn(exchange.request), askedIn(request)),
          );
      const unfaithful: string[] = [];
      const exchanges = all.flatMap(({ exchange, reply }, at) => {
        // A replay answers the first try as the provider answered the last.
        if (reply?.error && isTransient(reply.error) && isSentAgain(at, exchange)) return [];
        const name = `the reply to request ${at + 1} (step ${exchange.step})`;
        return [record(exchange, reply, (why) => unfaithful.push(`${name} ${why}`))];
      });
      save({ exchanges, unfaithful });
    },
  };
}
