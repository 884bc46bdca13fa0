import { deleteCookie, setCookie } from "hono/cookie";
import type { NewSession } from "../../lib/store/web-records.ts";
import { digest } from "../../lib/support/crypto.ts";
import { baseOf } from "../../lib/support/mount.ts";
import { LIMITS, type Session } from "../protocol.ts";
import { bearerOf, type Caller, COOKIE, sessionHashOf } from "./callers.ts";
import { originOf, refusal } from "./http.ts";
import type { Call } from "./route.ts";
import { newMemberId, randomToken } from "./tokens.ts";
import { withdrawing } from "./withdraw.ts";

/** The longest that browsers keep a cookie. */
export const SESSION_DAYS = 400;

// Each browser also names those that it descends from, so the first match counts.
const BROWSERS = { Edge: /Edg/, Opera: /OPR/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
};

export const UNKNOWN_DEVICE = "A browser";

function deviceOf(userAgent = ""): string {
  const [browser = UNKNOWN_DEVICE, system] = [BROWSERS, SYSTEMS].map(
    (known) => Object.entries(known).find(([, pattern]) => pattern.test(userAgent))?.[0],
  );
  return system ? `${browser} on ${system}` : browser;
}

export function sessionOf({ web, site: { bot, transcribe } }: Call, caller: Caller): Session {
  const { virtualiseAbove, keepInMemory } = web.settings;
  const notice = web.settings.notice ?? (bot.isDemo ? "Demo model: set MODEL in .env for a real one." : undefined);
  return {
    user: { id: caller.userId, name: caller.author.name },
    workspaces: caller.workspaces.map(({ id, name, role }) => ({ id, name, role })),
    signIn: caller.signIn,
    botName: bot.userName,
    agents: bot.agentsIn(),
    models: bot.models,
    canDictate: Boolean(transcribe),
    maxFileBytes: web.files ? bot.maxFileBytes : 0,
    ...{ ...LIMITS, virtualiseAbove, keepInMemory, notice },
  };
}

export function assertOwnSession({ signIn }: Caller): void {
  if (signIn !== "invite") throw refusal(409, "The bot keeps no members or sessions for this kind of sign-in.");
}

export async function newSession({ c }: Call): Promise<{ token: string; session: NewSession }> {
  const token = randomToken();
  const oldHash = bearerOf(c) ? undefined : await sessionHashOf(c);
  const device = deviceOf(c.req.header("user-agent"));
  return { token, session: { hash: await digest(token), oldHash, device, userId: newMemberId("user") } };
}

export const isSecure = ({ c, web }: Call) =>
  [originOf(web, c.req.raw), c.req.header("origin")].some((origin) => origin?.startsWith("https:"));

const cookiePath = ({ c }: Call) => `${baseOf(c.req.raw)}/api`;

export const setSessionCookie = (call: Call, token: string) =>
  setCookie(call.c, COOKIE, token, {
    httpOnly: true,
    sameSite: "Lax",
    secure: isSecure(call),
    path: cookiePath(call),
    maxAge: SESSION_DAYS * 86_400,
  });

export const deleteSessionCookie = (call: Call) => deleteCookie(call.c, COOKIE, { path: cookiePath(call) });

/** Ends sessions of one person, and the streams that those have open. */
export async function endSessions({ web, callers }: Call, userId: string, hashes: string[]): Promise<void> {
  await withdrawing(web, { userId }, () => web.sessions.end(hashes).then(callers.distrust));
}

export async function signOut(call: Call, hash: string | undefined): Promise<void> {
  if (!hash) return;
  const { userId } = (await call.web.people.access({ hash }, {})) ?? {};
  await (userId ? endSessions(call, userId, [hash]) : call.web.sessions.end([hash]));
}

/** Has a person's open streams check them again, after a change that may have given them another role. */
export const recheckRole = ({ web, callers }: Call, who: { userId: string; workspaceId: string }) =>
  withdrawing(web, who, async () => callers.distrust());
