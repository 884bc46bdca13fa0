import type { Context } from "hono";
import { getCookie } from "hono/cookie";
import { LRUCache } from "lru-cache";
import type { Author } from "../../lib/contract/message.ts";
import type { Site } from "../../lib/contract/routes.ts";
import type { Access, Credentials, Wanted } from "../../lib/store/web-records.ts";
import { upTo } from "../../lib/support/cache.ts";
import { digest } from "../../lib/support/crypto.ts";
import { whyNotLocal } from "../../lib/support/local.ts";
import { parseConfig } from "../../lib/support/parse.ts";
import { clip, wellFormed } from "../../lib/support/text.ts";
import { within } from "../../lib/support/time.ts";
import type { Session } from "../protocol.ts";
import type { Web } from "./context.ts";
import { refusal } from "./http.ts";
import { webUser } from "./options.ts";
import { isMemberId, isToken } from "./tokens.ts";

export const COOKIE = "threadline_session";

const AUTHENTICATE_WITHIN_MS = 10_000;
/**
 * How long sending a message may rest on an earlier check, which spares it a trip before the model.
 * The call that stores the message still makes sure that its sender reaches the channel.
 */
const TRUST_MS = 15_000;

const LOCAL: Credentials = {
  userId: "local",
  workspaces: [{ id: "local", name: "Local", role: "admin", userName: "You" }],
};

export interface Identity {
  signIn: Session["signIn"];
  credentials: Credentials;
  roles?: string[] | undefined;
}

export interface Caller extends Access, Pick<Identity, "signIn"> {
  author: Author & { name: string };
  hash: string | undefined;
}

export const bearerOf = (c: Context) => /^Bearer (\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];

export async function sessionHashOf(c: Context): Promise<string | undefined> {
  const token = bearerOf(c) ?? getCookie(c, COOKIE) ?? "";
  return isToken(token) ? digest(token) : undefined;
}

const signedOut = ({ settings: { authenticate, provider } }: Web) =>
  refusal(401, authenticate || provider ? "You are not signed in." : "You are not signed in. Ask for an invite link.");

async function vouchedFor({ settings }: Web, { url, method, headers }: Request): Promise<Identity | undefined> {
  // Without the body, which the route has yet to read.
  const asking = (async () => settings.authenticate?.(new Request(url, { method, headers })))();
  const answer = await within(AUTHENTICATE_WITHIN_MS, "authenticate", asking);
  if (!answer) return undefined;
  const {
    userId,
    name,
    workspaceId: id,
    workspaceName,
    isAdmin,
    roles,
  } = parseConfig(webUser, answer, "authenticate()");
  const role = isAdmin ? "admin" : "member";
  const workspaces = [{ id, name: workspaceName ?? id, role, userName: clip(wellFormed(name), 80) } as const];
  return { signIn: "app", roles, credentials: { userId, workspaces } };
}

/** The roles of someone who is not calling. Nothing tells those of an app's user but its `rolesOf`. */
export async function rolesToday(web: Web, userId: string, workspaceId: string, earlier: string[] = []) {
  const { authenticate, rolesOf } = web.settings;
  const role = await web.people.roleOf(workspaceId, userId);
  if (role) return [role];
  if (isMemberId(userId)) return [];
  if (!authenticate || !rolesOf) return earlier;
  const asking = (async () => rolesOf(userId, workspaceId))();
  return parseConfig(
    webUser.shape.roles.unwrap(),
    await within(AUTHENTICATE_WITHIN_MS, "rolesOf", asking),
    "rolesOf()",
  );
}

export function createCallers(web: Web) {
  const { settings, deployment, people } = web;
  const trusted = new LRUCache<string, Access>({ ...upTo(5000), ttl: TRUST_MS, ttlResolution: 0 });

  /** The app's word first, then a session, and in development whoever is at this machine. */
  async function* identities(c: Context, { peer }: Site): AsyncGenerator<Identity> {
    const ofApp = settings.authenticate && (await vouchedFor(web, c.req.raw));
    if (ofApp) yield ofApp;
    const hash = await sessionHashOf(c);
    if (hash) yield { signIn: "invite", credentials: { hash } };
    if (!deployment.isDevelopment || settings.authenticate) return;
    // Writes from other sites have been refused already, unless `cors` lets them in.
    const reason = whyNotLocal({ headers: c.req.raw.headers, method: "GET" }, peer);
    if (reason) throw refusal(401, `Without an invite, web chat ${reason}`);
    yield { signIn: "local", credentials: LOCAL };
  }

  async function callerOf({ signIn, credentials, roles }: Identity, wanted: Wanted, mayTrust = false) {
    const key = JSON.stringify([credentials, wanted]);
    const known = mayTrust ? trusted.get(key) : undefined;
    const access = known ?? (await people.access(credentials, wanted));
    if (!access?.channel) trusted.delete(key);
    else if (!known) trusted.set(key, { ...access, channel: { ...access.channel, isEmpty: false } });
    if (!access) return undefined;
    const name = (access.workspace ?? access.workspaces[0])?.userName ?? access.userId;
    const ownRoles = access.workspace ? [access.workspace.role] : undefined;
    const hash = "hash" in credentials ? credentials.hash : undefined;
    return {
      ...access,
      signIn,
      hash,
      author: { userId: access.userId, name, roles: roles ?? ownRoles },
    } satisfies Caller;
  }

  return {
    callerOf,
    /** Someone has lost a way in, or has another role. */
    distrust: () => trusted.clear(),
    /** Nothing, if the app no longer says that the request is this person's, in this workspace. */
    async rolesInApp(c: Context, userId: string, workspaceId: string): Promise<string[] | undefined> {
      const { credentials, roles } = (await vouchedFor(web, c.req.raw)) ?? {};
      if (!credentials || "hash" in credentials || credentials.userId !== userId) return undefined;
      const workspace = credentials.workspaces.find(({ id }) => id === workspaceId);
      return workspace && (roles ?? [workspace.role]);
    },
    async find(c: Context, site: Site, wanted: Wanted, mayTrust = false): Promise<Caller> {
      for await (const identity of identities(c, site)) {
        const caller = await callerOf(identity, wanted, mayTrust);
        if (caller) return caller;
      }
      throw signedOut(web);
    },
  };
}
