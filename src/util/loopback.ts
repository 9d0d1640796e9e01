import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";

export interface Loopback {
  /** `http://127.0.0.1:<port>`, with no final slash. */
  url: string;
  close(): Promise<void>;
}

export async function listenOnLoopback(given: RequestListener | Server): Promise<Loopback> {
  const server = typeof given === "function" ? createServer(given) : given;
  // An idle connection is never closed from this side: a slow client could be about to reuse it.
  server.keepAliveTimeout = 0;
  server.listen(0, "127.0.0.1");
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
