// ft as an OAuth client. The SDK does discovery, registration, PKCE and the token request; this file plays the browser.
import { randomUUID } from "node:crypto";
import {
  auth,
  computeScopeUnion,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import type { Dispatcher } from "undici";
import type { OAuthOptions } from "../../core/formats/mcp-server.ts";
import { messageOf } from "../../util/errors.ts";
import { StepFailure } from "../process/failure.ts";
import type { WireLog } from "./wire.ts";

/** Nothing listens here: ft stops following redirects when one leads to it. */
const CALLBACK = "http://127.0.0.1/ft/callback";
const MOST_REDIRECTS = 10;

export interface Authoriser {
  headers(): Record<string, string>;
  wasAsked(): boolean;
  /** Gives the function that is asked, after each response to one request, for the work that would get it a token. */
  forRequest(): (status: number, challenge: string) => (() => Promise<void>) | undefined;
}

export interface OAuthSetting {
  server: URL;
  dispatcher: Dispatcher;
  wire: WireLog;
  /** Aborts when the connection ends. */
  signal: AbortSignal;
  /** The client's id at an authorisation server of ft's own, which then puts `claims` in its tokens. */
  ownClientAt(issuer: string): string | undefined;
}

const isLoopback = ({ hostname }: URL) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** The server under test names every address in the flow, so ft follows it only to places that the user has named. */
function guardedFetch({ issuer }: OAuthOptions, { server, wire, signal, dispatcher }: OAuthSetting) {
  const origins = [server.origin, issuer && URL.canParse(issuer) && new URL(issuer).origin];
  const once = async (url: URL, init?: RequestInit) => {
    if (!isLoopback(url) && !origins.includes(url.origin))
      throw new StepFailure(
        "blocked",
        `OAuth leads to ${url.origin}. If ft may go there, name it as \`oauth.issuer\`.`,
      );
    // Bodies and queries hold codes and tokens, and are left out.
    wire.add({ oauth: `${init?.method ?? "GET"} ${url.origin}${url.pathname}` });
    const response = await fetch(url, { ...init, signal, redirect: "manual", dispatcher: dispatcher as never });
    wire.add({ status: response.status });
    return response;
  };
  /** Stops at a redirect to `CALLBACK`. */
  return async (input: string | URL, init?: RequestInit): Promise<Response> => {
    for (let url = new URL(input), redirects = 0; ; redirects++) {
      const response = await once(url, init);
      const location = response.headers.get("location");
      const goesOn = response.status >= 300 && response.status < 400 && (init?.method ?? "GET") === "GET";
      if (!location || !goesOn || location.startsWith(CALLBACK) || redirects >= MOST_REDIRECTS) return response;
      await response.body?.cancel();
      url = new URL(location, url);
    }
  };
}

/** Reads and writes one value that the SDK wants kept. */
function kept<T>(value?: T): [() => T | undefined, (next: T | undefined) => void] {
  let current = value;
  return [
    () => current,
    (next) => {
      current = next;
    },
  ];
}

export function createAuthoriser(options: OAuthOptions, setting: OAuthSetting): Authoriser {
  const { clientId, clientSecret, grant = "authorization_code" } = options;
  const fetchFn = guardedFetch(options, setting);
  const isMachine = grant === "client_credentials";
  const state = randomUUID();
  const [tokens, saveTokens] = kept<StoredOAuthTokens>();
  const [registered, saveClientInformation] = kept<StoredOAuthClientInformation>();
  const [discoveryState, saveDiscoveryState] = kept<OAuthDiscoveryState>();
  const [verifier, saveCodeVerifier] = kept<string>();
  const [callback, saveCallback] = kept<URLSearchParams>();
  let wanted = options.scope;

  const provider: OAuthClientProvider = {
    redirectUrl: isMachine ? undefined : CALLBACK,
    clientMetadata: {
      client_name: "ft",
      redirect_uris: isMachine ? [] : [CALLBACK],
      grant_types: isMachine ? [grant] : [grant, "refresh_token"],
    },
    sdkLogger: { warn() {} },
    state: () => state,
    clientInformation(context) {
      const own = context && setting.ownClientAt(context.issuer);
      if (options.claims && !own)
        throw new StepFailure(
          "blocked",
          "`oauth.claims` needs a server that trusts one of this scenario's oauth steps",
        );
      const id = own ?? clientId;
      return id ? { client_id: id, client_secret: clientSecret, issuer: context?.issuer } : registered();
    },
    ...{ tokens, saveTokens, saveClientInformation, discoveryState, saveDiscoveryState, saveCodeVerifier },
    codeVerifier: () => verifier() as string,
    prepareTokenRequest(scope) {
      const asked = options.scope ?? scope;
      return isMachine ? new URLSearchParams({ grant_type: grant, ...(asked && { scope: asked }) }) : undefined;
    },
    async redirectToAuthorization(url) {
      if (options.scope === "") url.searchParams.delete("scope");
      wanted = url.searchParams.get("scope") ?? wanted;
      const response = await fetchFn(url);
      await response.body?.cancel();
      const location = response.headers.get("location");
      if (!location?.startsWith(CALLBACK))
        throw new Error(`${url.origin} answered with HTTP ${response.status}, and ft fills in no sign-in page`);
      saveCallback(new URL(location).searchParams);
    },
  };

  async function getToken(
    { resourceMetadataUrl, scope }: ReturnType<typeof extractWWWAuthenticateParams>,
    isStepUp: boolean,
  ) {
    wanted = options.scope ?? computeScopeUnion(wanted, scope);
    const described =
      resourceMetadataUrl ??
      (await discoverOAuthProtectedResourceMetadata(setting.server, {}, fetchFn).catch(() => undefined));
    // A server of revision 2025-03-26 names no issuer, so there is none to compare with.
    const flow = {
      serverUrl: setting.server,
      resourceMetadataUrl,
      scope: wanted,
      fetchFn,
      skipIssuerMetadataValidation: !described,
    };
    // The server may have moved to another authorisation server since the last time.
    saveDiscoveryState(undefined);
    if ((await auth(provider, { ...flow, forceReauthorization: isStepUp })) === "AUTHORIZED") return;
    const answer = callback() as URLSearchParams;
    const authorizationCode = answer.get("code");
    if (answer.get("state") !== state) throw new Error("the authorisation server did not send `state` back");
    if (!authorizationCode) throw new Error(`the authorisation server refused: ${answer.get("error")}`);
    await auth(provider, { ...flow, authorizationCode, iss: answer.get("iss") ?? undefined });
  }

  let queue: Promise<unknown> | undefined;
  return {
    wasAsked: () => queue !== undefined,
    headers: (): Record<string, string> => (tokens() ? { authorization: `Bearer ${tokens()?.access_token}` } : {}),
    forRequest() {
      const answered = new Set<number>();
      return (status, header) => {
        if ((status !== 401 && status !== 403) || answered.has(status)) return undefined;
        const challenge = extractWWWAuthenticateParams(new Response(null, { headers: { "www-authenticate": header } }));
        if (status === 403 && (challenge.error !== "insufficient_scope" || options.scope !== undefined))
          return undefined;
        answered.add(status);
        return () => {
          const work = Promise.resolve(queue).then(() => getToken(challenge, status === 403));
          queue = work.catch(() => {});
          // Left as a 401, a flow that broke would pass for a server that refuses a bad token.
          return work.catch((error) => {
            throw error instanceof StepFailure ? error : new StepFailure("crash", `OAuth failed (${messageOf(error)})`);
          });
        };
      };
    },
  };
}
