import undici, { type buildConnector } from "undici";
import { localNetwork, type Network } from "../../util/loopback.ts";

function connectorOn(network: Network): buildConnector.connector {
  const secure = undici.buildConnector({});
  return (options, done) => {
    const isSecure = options.protocol === "https:";
    network.connect(options.hostname, Number(options.port) || (isSecure ? 443 : 80)).then(
      (socket) => (isSecure ? secure({ ...options, httpSocket: socket }, done) : done(null, socket)),
      (error) => done(error, null),
    );
  };
}

/**
 * For ft's own requests in a scenario. They go out on its network, so a confined server cannot redirect them to a place
 * that it could not reach itself. The step's deadline is the only one.
 */
export const httpAgentOn = (network: Network) =>
  new undici.Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    ...(network !== localNetwork && { connect: connectorOn(network) }),
  });
