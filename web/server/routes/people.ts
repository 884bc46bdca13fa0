import * as z from "zod";
import { member, memberChange, workspaceChange } from "../../protocol.ts";
import { refusal } from "../http.ts";
import { notFound, param, route, WORKSPACE } from "../route.ts";
import { assertOwnSession, recheckRole } from "../sessions.ts";
import { isKey } from "../tokens.ts";
import { withdrawing } from "../withdraw.ts";

export const peopleRoutes = [
  route(
    { method: "PATCH", path: WORKSPACE, summary: "Renames a workspace", body: workspaceChange, adminsOnly: true },
    async ({ web, workspace, caller }, { body }) => {
      assertOwnSession(caller);
      await web.people.renameWorkspace(workspace.id, body.name);
    },
  ),

  route(
    {
      method: "GET",
      path: `${WORKSPACE}/members`,
      summary: "Lists the members and API keys. Only admins get email addresses",
      response: z.array(member),
    },
    async ({ web, workspace }) => {
      const members = await web.people.members(workspace.id);
      return workspace.role === "admin" ? members : members.map(({ email: _, ...member }) => member);
    },
  ),

  route(
    {
      method: "PATCH",
      path: `${WORKSPACE}/members/:user`,
      summary: "Changes a member's role",
      body: memberChange,
      adminsOnly: true,
    },
    async (call, { body: { role } }) => {
      const who = { userId: param(call, "user"), workspaceId: call.workspace.id };
      if (isKey(who.userId) && role === "admin") throw refusal(409, "An API key cannot be an admin.");
      const outcome = await call.web.people.setRole(who.workspaceId, who.userId, role);
      if (outcome === "no_member") throw notFound("member");
      if (outcome === "last_admin") throw refusal(409, "A workspace needs an admin. Make someone else one first.");
      await recheckRole(call, who);
    },
  ),

  route(
    {
      method: "DELETE",
      path: `${WORKSPACE}/members/:user`,
      summary: "Removes a key or a member, with their schedules. For a member, it withdraws all open invites",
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
