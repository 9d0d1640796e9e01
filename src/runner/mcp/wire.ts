// What the connection and its transports share: the record of all that passed, and the shape of a transport.
import { cutMarker } from "../../core/formats/markers.ts";
import type { Rule } from "../../core/formats/mcp-server.ts";
import { mapText } from "../../util/json.ts";
import { boundedText, MAX_OUTPUT_BYTES } from "../process/bounded-output.ts";
import type { StepEvidence } from "../process/failure.ts";
import type { RunningProcess } from "../process/running-process.ts";

export type Fields = Record<string, unknown>;

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const TOO_LARGE = "the server sent a message of over 16 MiB";

const MAX_LOG_BYTES = 4 * 1024 * 1024;

/** About what an entry's own keys take, so that a flood of empty lines is bounded too. */
const ENTRY_BYTES = 80;

/**
 * Messages are kept as text: that is exact, and a check that searches the evidence for a key never finds ft's own
 * request in place of the server's answer.
 */
export class WireLog {
  readonly entries: unknown[] = [];
  /** The step that is using the connection. */
  step = "";
  private size = 0;

  /** `hide` removes from what ft sent the values that must not be recorded. */
  constructor(
    readonly clock: () => number,
    private readonly hide: (text: string) => string,
  ) {}

  sent(text: string | undefined, head: Fields = {}): void {
    this.add({ ...mapText(head, this.hide), sent: this.hide(text ?? "") }, text?.length ?? 0);
  }

  received(text: string): void {
    this.add({ received: text.length * 3 > MAX_OUTPUT_BYTES ? boundedText(text) : text }, text.length);
  }

  add(entry: Fields, length = 0): void {
    if (this.size > MAX_LOG_BYTES) return;
    this.size += ENTRY_BYTES + Math.min(length, MAX_OUTPUT_BYTES);
    this.entries.push(
      this.size > MAX_LOG_BYTES ? cutMarker("4 MiB") : { step: this.step, atMs: this.clock(), ...entry },
    );
  }
}

/** A message on its way, as a transport sees it. */
export interface Outgoing {
  text: string;
  /** Absent in an answer to the server's own request. */
  method?: string | undefined;
  /** It has an id, and so is owed an answer. */
  isRequest: boolean;
  headers?: Record<string, string> | undefined;
  /** Aborts when the request is cancelled by closing its stream. */
  signal?: AbortSignal | undefined;
  isOpen(): boolean;
  /** The head of the HTTP response, and the 401s and 403s that ft answered with a token on the way. */
  onResponse?(http: Fields): void;
  /** The server refused it with an HTTP status. */
  refuse(status: number, body: string): void;
}

/** The connection, as a transport sees it. */
export interface Receiver {
  wire: WireLog;
  /** The revision in use, once it is known. */
  revision: string | undefined;
  /** False if the text is no JSON-RPC message. `origin` is the message in whose HTTP response it came. */
  receive(text: string, origin?: Outgoing): boolean;
  breach(rule: Rule, problem: string, origin?: Outgoing): void;
  /** No more answers can come. `isLimit` says that ft stopped reading, so nothing else will tell of it. */
  end(reason: string, isLimit?: boolean): void;
}

export interface Transport {
  /** Over HTTP it settles when the response is over, and throws if that held no answer. */
  send(message: Outgoing): Promise<void>;
  /** Called after the handshake. */
  listen?(): Promise<void>;
  /** Ends the session. A stdio server is shut down with the scenario's other processes. */
  close(): Promise<void>;
  /** Stops reading at once. */
  abort(): void;
  /** What can be seen of the server from outside the protocol. */
  evidence(): StepEvidence;
  /** Only over stdio. */
  server?: RunningProcess;
}
