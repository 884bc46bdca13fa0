import { type Device, devices, session, signInLink } from "../../protocol.ts";
import { makeSignInLink } from "../admit.ts";
import { sessionHashOf } from "../callers.ts";
import { type Call, notFound, param, route } from "../route.ts";
import { assertOwnSession, deleteSessionCookie, endSessions, sessionOf, signOut, UNKNOWN_DEVICE } from "../sessions.ts";
import { LISTED_CHARS } from "../tokens.ts";

async function ownerOf({ c, site, callers }: Call) {
  const caller = await callers.find(c, site, {});
  assertOwnSession(caller);
  return caller;
}

export const sessionRoutes = [
  route(
    { method: "GET", path: "/api/web/session", summary: "Who is calling, and what the bot offers", response: session },
    async (call) => sessionOf(call, await call.callers.find(call.c, call.site, {})),
  ),

  route(
    { method: "DELETE", path: "/api/web/session", summary: "Signs out, or revokes the calling key" },
    async (call) => {
      await signOut(call, await sessionHashOf(call.c));
      deleteSessionCookie(call);
    },
  ),

  route(
    { method: "GET", path: "/api/web/sessions", summary: "Where the caller is signed in", response: devices },
    async (call) => {
      const { sessions, settings } = call.web;
      const { userId, hash } = await ownerOf(call);
      const [all, account] = await Promise.all([
        sessions.of(userId),
        settings.provider && sessions.account(settings.provider.workspaceId, "userId", userId),
      ]);
      const listed = all.map(
        (each): Device => ({
          id: each.hash.slice(0, LISTED_CHARS),
          name: each.device ?? UNKNOWN_DEVICE,
          way: each.way ?? "invite",
          seenAt: each.seenAt?.getTime(),
          isCurrent: each.hash === hash,
        }),
      );
      return {
        sessions: listed.sort((a, b) => Number(b.isCurrent) - Number(a.isCurrent)),
        account: account && { email: account.email ?? undefined },
      };
    },
  ),

  route(
    {
      method: "POST",
      path: "/api/web/sessions/links",
      summary: "Makes a link that signs one more browser in as the caller, within ten minutes",
      response: signInLink,
    },
    async (call) => makeSignInLink(call.web, call.c.req.raw, (await ownerOf(call)).userId, "device"),
  ),

  route(
    {
      method: "DELETE",
      path: "/api/web/sessions/:session",
      summary: "Ends one of the caller's sessions, or with the id `others` all but this one",
    },
    async (call) => {
      const { userId, hash: own } = await ownerOf(call);
      const id = param(call, "session");
      const hashes = (await call.web.sessions.of(userId))
        .map(({ hash }) => hash)
        .filter((hash) => (id === "others" ? hash !== own : hash.slice(0, LISTED_CHARS) === id));
      if (hashes.length) await endSessions(call, userId, hashes);
      else if (id !== "others") throw notFound("session");
    },
  ),
];
