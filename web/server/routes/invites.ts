import { getCookie } from "hono/cookie";
import * as z from "zod";
import { digest } from "../../../lib/support/crypto.ts";
import { invite, joining, link, linkCheck, newInvite, openInvite, session } from "../../protocol.ts";
import { makeInvite } from "../admit.ts";
import { COOKIE } from "../callers.ts";
import { refusal } from "../http.ts";
import { notFound, param, route, WORKSPACE } from "../route.ts";
import {
  assertOwnSession,
  newSession,
  recheckRole,
  SESSION_DAYS,
  sessionOf,
  setSessionCookie,
  signOut,
} from "../sessions.ts";

const REFUSALS = {
  no_link: () => refusal(404, "This invite has expired, is used up or was withdrawn. Ask for a new one."),
  no_name: () => refusal(400, "Enter your name."),
  name_taken: () => refusal(409, "Someone here has that name already."),
};

const attemptOf = async ({ invite, clientId }: z.infer<typeof linkCheck>) => clientId && digest(invite, clientId);

export const inviteRoutes = [
  route(
    {
      method: "POST",
      path: "/api/web/link",
      summary: "Says what a link would do, without using it",
      body: linkCheck,
      response: link,
      isPublic: true,
    },
    async ({ web }, { body }) =>
      (await web.invites.find(await digest(body.invite), await attemptOf(body))) ?? Promise.reject(REFUSALS.no_link()),
  ),

  route(
    {
      method: "POST",
      path: "/api/web/join",
      summary: "Joins a workspace by invite, or signs in by a member's link, and sets the cookie",
      body: joining,
      response: session,
      isPublic: true,
    },
    async (call, { body }) => {
      const { c, web, callers } = call;
      const fresh = await newSession(call);
      const joined = await web.sessions.join({
        ...fresh.session,
        ...{ invite: await digest(body.invite), attempt: await attemptOf(body) },
        ...{ name: body.name, refusesNamesake: body.ifNameTaken === "refuse" },
        ...{ days: SESSION_DAYS, providerHours: web.settings.provider?.sessionHours },
      });
      if (typeof joined === "string") throw REFUSALS[joined]();
      const { workspaceId, isKept } = joined;
      // A browser has one session, or signing out would leave the streams of its other tabs open under the old one.
      const token = (isKept && getCookie(c, COOKIE)) || fresh.token;
      const credentials = { hash: await digest(token) };
      const caller = await callers.callerOf({ signIn: "invite", credentials }, { workspaceId });
      if (!caller) throw REFUSALS.no_link();
      await (isKept ? recheckRole(call, { userId: caller.userId, workspaceId }) : signOut(call, fresh.session.oldHash));
      setSessionCookie(call, token);
      // The one that was joined comes first, for the page to open.
      caller.workspaces.sort((a, b) => Number(b.id === workspaceId) - Number(a.id === workspaceId));
      return sessionOf(call, caller);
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
    async ({ c, web, workspace, caller }, { body }) => {
      assertOwnSession(caller);
      return makeInvite(web, c.req.raw, workspace.id, body, caller.userId);
    },
  ),

  route(
    {
      method: "GET",
      path: `${WORKSPACE}/invites`,
      summary: "Lists the invites that still work",
      response: z.array(openInvite),
      adminsOnly: true,
    },
    ({ web, workspace }) => web.invites.list(workspace.id),
  ),

  route(
    { method: "DELETE", path: `${WORKSPACE}/invites/:invite`, summary: "Withdraws an invite", adminsOnly: true },
    async (call) => {
      if (!(await call.web.invites.withdraw(call.workspace.id, param(call, "invite")))) throw notFound("invite");
    },
  ),
];
