import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { FLOW_MS } from "../../../lib/support/browser-flows.ts";
import { digest, randomSecret } from "../../../lib/support/crypto.ts";
import { baseOf } from "../../../lib/support/mount.ts";
import { readJson } from "../../../lib/support/parse.ts";
import { newSignIn, type SignInRefusal, waysIn } from "../../protocol.ts";
import { originOf, refusal } from "../http.ts";
import { type Claims, judgeClaims } from "../provider/claims.ts";
import type { ProviderSettings } from "../provider/settings.ts";
import { type Call, route } from "../route.ts";
import {
  endSessions,
  isSecure,
  newSession,
  recheckRole,
  SESSION_DAYS,
  setSessionCookie,
  signOut,
} from "../sessions.ts";

const PATH = "/api/web/sign-in";
const CALLBACK = `${PATH}/callback`;

/** It stays in a cookie while the browser is at the provider, so any instance can finish and a stranger stores nothing. */
const flow = newSignIn.extend({ callback: z.string(), state: z.string(), nonce: z.string(), verifier: z.string() });
type Flow = z.infer<typeof flow>;

const flowCookie = (state: string) => `sign-in-${state.replace(/\W/g, "").slice(0, 12)}`;
/** The prefix keeps a neighbouring site from planting one. */
const prefixOf = (call: Call) => (isSecure(call) ? ("host" as const) : undefined);
const callbackOf = ({ c, web }: Call) => `${originOf(web, c.req.raw)}${baseOf(c.req.raw)}${CALLBACK}`;

async function providerOf({ web }: Call) {
  const { provider: settings } = web.settings;
  if (!settings || !web.provider) throw refusal(404, "No sign-in provider is set up.");
  return { settings, client: await web.provider() };
}

async function letIn(call: Call, settings: ProviderSettings, claims: Claims, { invite }: Flow) {
  const { sessions, people, log } = call.web;
  const { workspaceId, sessionHours: hours } = settings;
  const subject = await digest(claims.iss, claims.sub);
  const known = (await sessions.account(workspaceId, "subject", subject))?.userId;
  const person = judgeClaims(settings, claims);
  if (typeof person === "string") {
    log.info("A sign-in was refused", { reason: person, claims: Object.keys(claims) });
    // They may have left the team since they last signed in.
    const hashes = known ? (await sessions.of(known)).map(({ hash }) => hash) : [];
    if (known && hashes.length) await endSessions(call, known, hashes);
    return person;
  }

  const roleBefore = known && (await people.roleOf(workspaceId, known));
  const { token, session } = await newSession(call);
  const outcome = await sessions.signIn({ ...session, ...person, workspaceId, subject, hours });
  if (outcome === "taken") return outcome;
  await signOut(call, session.oldHash);
  const next = await newSession(call);
  const joined =
    invite &&
    (await sessions.join({
      ...{ ...next.session, oldHash: session.hash, invite: await digest(invite), name: person.name },
      ...{ days: SESSION_DAYS, providerHours: hours },
    }));
  const hasJoined = typeof joined === "object";
  setSessionCookie(call, hasJoined && !joined.isKept ? next.token : token);
  if (known && roleBefore && roleBefore !== (await people.roleOf(workspaceId, known)))
    await recheckRole(call, { userId: known, workspaceId });
  return outcome === "removed" && !hasJoined ? outcome : undefined;
}

async function finish(call: Call, begun: Flow | undefined): Promise<SignInRefusal | undefined> {
  const { c, web } = call;
  const { settings, client } = await providerOf(call);
  if (!begun || begun.state !== c.req.query("state")) return "lapsed";
  if (c.req.query("error") === "access_denied") return "denied";
  try {
    const claims = await client.claimsOf(new URL(begun.callback + new URL(c.req.url).search), begun);
    return await letIn(call, settings, claims, begun);
  } catch (error) {
    // The library's error holds the provider's code, such as invalid_client, beside its message.
    web.log.error("A sign-in failed", { error, code: (error as { error?: unknown } | undefined)?.error });
    return "failed";
  }
}

export const signInRoutes = [
  route(
    { method: "GET", path: PATH, summary: "Names the OpenID Connect provider", response: waysIn, isPublic: true },
    async ({ web }) => ({ provider: web.settings.provider?.name }),
  ),

  route(
    {
      method: "POST",
      path: PATH,
      summary: "Gives the provider's address for a browser to sign in at. A member who does so stays who they are",
      body: newSignIn,
      response: z.object({ url: z.string() }),
      isPublic: true,
    },
    async (call, { body }) => {
      const { client } = await providerOf(call);
      const begun: Flow = {
        ...body,
        callback: callbackOf(call),
        state: randomSecret(),
        nonce: randomSecret(),
        verifier: randomSecret(),
      };
      const url = await client.addressFor(begun.callback, begun, body.choosesAccount).catch((error: unknown) => {
        call.web.log.error("The provider at WEB_OIDC_ISSUER could not be read", { error });
        throw refusal(502, "The sign-in provider cannot be reached. Try again, or tell whoever runs the bot.");
      });
      setCookie(call.c, flowCookie(begun.state), JSON.stringify(begun), {
        ...{ prefix: prefixOf(call), maxAge: FLOW_MS / 1000 },
        ...{ httpOnly: true, sameSite: "Lax" },
      });
      return { url };
    },
  ),

  route(
    {
      method: "GET",
      path: CALLBACK,
      summary: "Where the provider sends the browser. It leads on to /chat",
      gives: "text/html",
      isPublic: true,
    },
    async (call) => {
      const { c } = call;
      const [name, prefix] = [flowCookie(c.req.query("state") ?? ""), prefixOf(call)];
      const begun = flow.safeParse(readJson(getCookie(c, name, prefix) ?? "")).data;
      deleteCookie(c, name, { prefix });
      const refused = await finish(call, begun);
      const query = String(new URLSearchParams(begun?.query));
      return c.redirect(`${baseOf(c.req.raw)}/chat${query && `?${query}`}${refused ? `#refused=${refused}` : ""}`, 303);
    },
  ),
];
