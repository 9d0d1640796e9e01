import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";

export interface Loopback {
  /** `http://127.0.0.1:<port>`, with no final slash. */
  url: string;
  close(): Promise<void>;
}

/** `onClientError` takes over a connection that broke, or whose bytes are not HTTP. */
export async function listenOnLoopback(
  listener: RequestListener,
  onClientError?: (error: Error, socket: Duplex) => void,
): Promise<Loopback> {
  // An idle connection is never closed from this side: a slow client could be about to reuse it.
  const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, "127.0.0.1");
  if (onClientError) server.on("clientError", onClientError);
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
