import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { lazily } from "../../lib/support/cache.ts";
import { listenOnLoopback } from "./serve-fakes.ts";

const MOUNT = "/provider";
const CLIENT = { client_id: "threadline", client_secret: "the secret: 100% ours" };
const CALLBACK = "/api/web/sign-in/callback";

/**
 * A real OpenID Connect provider on loopback. `accounts` holds each person's claims by their subject, and `origins`
 * those of the bot, which must be there before the first sign-in. Its page has a link for each account, and Cancel.
 */
export async function startProvider(accounts, settings = {}) {
  const origins: string[] = [];
  const open = lazily(async () => {
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    return new Provider(issuer, {
      clients: [{ ...CLIENT, redirect_uris: origins.map((origin) => origin + CALLBACK) }],
      jwks: { keys: [key] },
      cookies: { keys: ["for tests"] },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      features: { devInteractions: { enabled: false } },
      interactions: { url: (_context, { uid }) => `${MOUNT}/interaction/${uid}` },
      pkce: { required: () => true },
      ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
      ...settings,
    });
  });

  async function interact(provider, request, response) {
    const accountId = new URL(request.url, issuer).searchParams.get("as");
    if (!accountId) {
      const links = [...Object.keys(accounts), "Cancel"].map((name) => `<p><a href="?as=${name}">${name}</a>`);
      return response.setHeader("content-type", "text/html").end(links.join(""));
    }
    if (!accounts[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const provider = await open();
    if (request.url.startsWith(`${MOUNT}/interaction/`)) return interact(provider, request, response);
    Object.assign(request, { originalUrl: request.url, url: request.url.slice(MOUNT.length) });
    return provider.callback()(request, response);
  });
  const issuer = (await listenOnLoopback(server)) + MOUNT;

  return {
    origins,
    env: {
      WEB_OIDC_ISSUER: issuer,
      WEB_OIDC_CLIENT_ID: CLIENT.client_id,
      WEB_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    /** Lets a world's bot reach it. */
    prepare: (fakes) => Object.assign(fakes, { provider: { fetch } }),
    close: () => server.close().closeAllConnections(),
    /** Plays a new browser at the provider, and gives the address at the bot that it is sent back to. */
    async visit(start: string, account: string): Promise<URL> {
      const jar = new Map();
      let url = new URL(start);
      while (url.href.startsWith(issuer)) {
        if (url.pathname.includes("/interaction/")) url.searchParams.set("as", account);
        const response = await fetch(url, { redirect: "manual", headers: { cookie: [...jar.values()].join("; ") } });
        const text = await response.text();
        if (!response.headers.has("location")) throw new Error(text);
        for (const cookie of response.headers.getSetCookie()) jar.set(cookie.split("=")[0], cookie.split(";")[0]);
        url = new URL(response.headers.get("location"), url);
      }
      return url;
    },
  };
}

/** Signs in without a browser. Gives where the bot led at the end, and the session's cookie if it set one. */
export async function signInAs(provider, account, send, { cookie = "", body = {}, finishAt = send } = {}) {
  const begun = await send("/api/web/sign-in", { method: "POST", body: JSON.stringify(body) });
  const { url, error } = await begun.json();
  if (error) throw new Error(error);
  const back = await provider.visit(url, account);
  const headers = { cookie: `${begun.headers.get("set-cookie").split(";")[0]}; ${cookie}` };
  const ended = await finishAt(back.pathname + back.search, { headers, redirect: "manual" });
  const session = ended.headers.getSetCookie().find((each) => each.startsWith("threadline_session="));
  return { location: ended.headers.get("location"), cookie: session?.split(";")[0] };
}
