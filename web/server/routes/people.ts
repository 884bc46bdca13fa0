import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { digest } from "../../../lib/support/crypto.ts";
import { baseOf } from "../../../lib/support/mount.ts";
import { invite, joining, LIMITS, member, newInvite, type Session, session } from "../../protocol.ts";
import { makeInvite } from "../admit.ts";
import { bearerOf, type Caller, COOKIE, sessionHashOf } from "../callers.ts";
import type { Web } from "../context.ts";
import { originOf, refusal } from "../http.ts";
import { type Call, type InWorkspace, notFound, param, route, WORKSPACE } from "../route.ts";
import { randomId, randomToken } from "../tokens.ts";
import { withdrawing } from "../withdraw.ts";

/** The longest that browsers keep a cookie. */
const SESSION_DAYS = 400;
/** More than one person may have. */

function sessionOf({ web, site: { bot, transcribe } }: Call, caller: Caller): Session {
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

function assertByInvite({ caller }: InWorkspace): void {
  if (caller.signIn !== "invite") throw refusal(409, "This workspace has no list of members, as it takes no invites.");
}

async function signOut(web: Web, hash: string): Promise<void> {
  const end = () => web.people.signOut(hash);
  const { userId } = (await web.people.access({ hash }, {})) ?? {};
  await (userId ? withdrawing(web, { userId }, end) : end());
}

export const peopleRoutes = [
  route(
    { method: "GET", path: "/api/web/session", summary: "Who is calling, and what the bot offers", response: session },
    async (call) => sessionOf(call, await call.callers.find(call.c, call.site, {})),
  ),

  route(
    {
      method: "POST",
      path: "/api/web/join",
      summary: "Joins a workspace by invite, and sets the cookie",
      body: joining,
      response: session,
      isPublic: true,
    },
    async (call, { body }) => {
      const { c, web, callers } = call;
      const oldHash = await sessionHashOf(c);
      // A browser keeps its one session, or signing out would leave the streams of its other tabs open under the old one.
      const kept = !bearerOf(c) && oldHash && (await web.people.access({ hash: oldHash }, {})) && getCookie(c, COOKIE);
      const token = kept || randomToken();
      const hash = await digest(token);
      const workspaceId = await web.people.join({
        ...{ hash, invite: await digest(body.invite), name: body.name, days: SESSION_DAYS },
        ...{ userId: `user-${randomId().slice(0, 16)}`, oldHash },
      });
      const caller =
        workspaceId && (await callers.callerOf({ signIn: "invite", credentials: { hash } }, { workspaceId }));
      if (!caller) throw refusal(404, "This invite has expired, is used up or was withdrawn. Ask for a new one.");
      const secure = [originOf(web, c.req.raw), c.req.header("origin")].some((origin) => origin?.startsWith("https:"));
      setCookie(c, COOKIE, token, {
        httpOnly: true,
        sameSite: "Lax",
        secure,
        path: `${baseOf(c.req.raw)}/api`,
        maxAge: SESSION_DAYS * 86_400,
      });
      // The one that was joined comes first, for the page to open.
      caller.workspaces.sort((a, b) => Number(b.id === workspaceId) - Number(a.id === workspaceId));
      return sessionOf(call, caller);
    },
  ),

  route(
    { method: "DELETE", path: "/api/web/session", summary: "Signs out, or revokes the calling key" },
    async ({ c, web, callers }) => {
      const hash = await sessionHashOf(c);
      if (hash) await signOut(web, hash);
      callers.distrust();
      deleteCookie(c, COOKIE, { path: `${baseOf(c.req.raw)}/api` });
    },
  ),

  route(
    {
      method: "POST",
      path: `${WORKSPACE}/invites`,
      summary: "Makes an invite link",
      body: newInvite,
      response: invite,
      adminsOnly: true,
    },
    async (call, { body }) => {
      assertByInvite(call);
      return makeInvite(call.web, call.c.req.raw, call.workspace.id, body, call.caller.userId);
    },
  ),

  route(
    {
      method: "GET",
      path: `${WORKSPACE}/members`,
      summary: "Lists those who joined by invite, and API keys",
      response: z.array(member),
    },
    ({ web, workspace }) => web.people.members(workspace.id),
  ),

  route(
    {
      method: "DELETE",
      path: `${WORKSPACE}/members/:user`,
      summary: "Removes a member with their schedules, and withdraws all open invites",
      adminsOnly: true,
    },
    async (call) => {
      const { web, site, workspace, caller, callers } = call;
      const who = { userId: param(call, "user"), workspaceId: workspace.id };
      if (who.userId === caller.userId) throw refusal(409, "You cannot remove yourself. Ask another admin.");
      await withdrawing(web, who, async () => {
        if (!(await web.people.remove(workspace.id, who.userId))) throw notFound("member");
        callers.distrust();
      });
      await site.cancelSchedules(who);
    },
  ),
];
