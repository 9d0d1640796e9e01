import { cutMarker } from "../../core/formats/markers.ts";
import { shorten } from "../../util/text.ts";
import { BoundedOutput, bytesToText } from "../process/bounded-output.ts";
import { describeEnd, type RunningProcess } from "../process/running-process.ts";
import { MAX_MESSAGE_BYTES, type Receiver, TOO_LARGE, type Transport } from "./wire.ts";

/** The SDK's own stdio transport starts the process itself, outside any group, and drops what it cannot validate. */
export function stdioTransport(server: RunningProcess, receiver: Receiver): Transport {
  const { stdin, stdout } = server.child;
  const noise = new BoundedOutput();
  let unfinished: Buffer[] = [];
  let size = 0;
  let isReading = true;

  function keepNoise(text: string, what = "is not a JSON-RPC message"): void {
    noise.add(Buffer.from(text));
    receiver.breach("stdout-noise", `the server wrote a line to stdout that ${what}: ${shorten(text.trim(), 200)}`);
  }

  stdout.on("data", (chunk: Buffer) => {
    if (!isReading) return;
    const end = chunk.lastIndexOf("\n") + 1;
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) {
      unfinished = [];
      noise.add(Buffer.from(cutMarker("16 MiB")));
      return receiver.end(TOO_LARGE, true);
    }
    if (end === 0) return void unfinished.push(chunk);
    const lines = bytesToText(Buffer.concat([...unfinished, chunk.subarray(0, end)]));
    unfinished = [chunk.subarray(end)];
    size = chunk.length - end;
    for (const line of lines.split("\n")) {
      if (isReading && line.trim() && !receiver.receive(line)) keepNoise(`${line}\n`);
    }
  });
  server.ended.then(() => receiver.end(`the server ${describeEnd(server.evidence())}`));
  // A server that exits closes its output first, and its exit code says more.
  stdout.on("end", () => setTimeout(() => receiver.end("the server closed its output"), 1000).unref());

  return {
    server,
    async send({ text }) {
      receiver.wire.sent(text);
      stdin.write(`${text}\n`);
    },
    async close() {},
    abort() {
      isReading = false;
      server.kill();
    },
    evidence() {
      const rest = bytesToText(Buffer.concat(unfinished));
      const shutdown = server.shutdown();
      if (shutdown && rest.trim()) {
        unfinished = [];
        receiver.wire.received(rest);
        keepNoise(rest, "has no end");
      }
      const held = new BoundedOutput();
      for (const chunk of unfinished) held.add(chunk);
      const text = noise.text() + held.text() + server.markerFor("stdout");
      return { ...server.evidence(), stdout: text, ...(shutdown && { shutdown }) };
    },
  };
}
