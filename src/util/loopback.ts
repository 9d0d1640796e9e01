import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { type AddressInfo, connect, type Server as Listener, type Socket } from "node:net";

/** The machine's own network, or a sandbox's. */
export interface Network {
  /** On its 127.0.0.1. With no port, the system chooses one. */
  listen(server: Listener, port?: number): Promise<void>;
  connect(host: string, port: number): Promise<Socket>;
}

export const localNetwork: Network = {
  listen: async (server, port = 0) => void (await once(server.listen(port, "127.0.0.1"), "listening")),
  async connect(host, port) {
    const socket = connect(port, host);
    await once(socket, "connect");
    return socket;
  },
};

export interface Loopback {
  /** `http://127.0.0.1:<port>`, with no final slash. */
  url: string;
  close(): Promise<void>;
}

export async function listenOnLoopback(given: RequestListener | Server, network = localNetwork): Promise<Loopback> {
  const server = typeof given === "function" ? createServer(given) : given;
  // An idle connection is never closed from this side: a slow client could be about to reuse it.
  server.keepAliveTimeout = 0;
  await network.listen(server);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
