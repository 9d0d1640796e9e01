const variable = (name: string) => (process.env[name.toLowerCase()] || process.env[name] || "").trim();

/** A proxy is often given with no scheme. */
const proxyUrl = (name: string) => variable(name).replace(/^(?![a-z\d]+:\/\/)(?=.)/i, "http://");

let proxied: Promise<typeof fetch> | undefined;

async function createProxiedFetch(): Promise<typeof fetch> {
  const { default: undici } = await import("undici");
  const dispatcher = new undici.EnvHttpProxyAgent({
    httpProxy: proxyUrl("HTTP_PROXY"),
    httpsProxy: proxyUrl("HTTPS_PROXY"),
    noProxy: variable("NO_PROXY"),
    // As curl does: many proxies only open a tunnel to port 443.
    proxyTunnel: false,
  });
  return (url, init) => undici.fetch(url as URL, { ...(init as object), dispatcher }) as unknown as Promise<Response>;
}

/** Node's own fetch ignores HTTP_PROXY and its kin. The library that honours them is loaded only if one is set. */
export const fetchThroughProxy: typeof fetch = async (url, init) => {
  if (!variable("HTTP_PROXY") && !variable("HTTPS_PROXY")) return fetch(url, init);
  proxied ??= createProxiedFetch();
  return (await proxied)(url, init);
};
