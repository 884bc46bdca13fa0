import * as z from "zod";
import { digest } from "../../lib/support/crypto.ts";
import { baseOf } from "../../lib/support/mount.ts";
import { type Invite, id, joining, newInvite } from "../protocol.ts";
import type { Web } from "./context.ts";
import { originOf, readBody } from "./http.ts";
import { randomId, randomToken } from "./tokens.ts";

const DAY_MS = 86_400_000;

const inWorkspace = { workspaceId: id.default("main"), workspaceName: joining.shape.name.optional() };
// Whoever the operator invites is likely to be the one who invites the rest.
const operatorsInvite = newInvite.extend({ ...inWorkspace, role: newInvite.shape.role.unwrap().default("admin") });
const newKey = z.strictObject({ ...inWorkspace, name: joining.shape.name });

export async function makeInvite(
  web: Web,
  request: Request,
  workspaceId: string,
  { role, days, uses }: z.infer<typeof newInvite>,
  userId?: string,
): Promise<Invite> {
  const token = randomToken();
  const expiresAt = new Date(Date.now() + days * DAY_MS);
  await web.people.invite(workspaceId, { hash: await digest(token), role, usesLeft: uses, expiresAt, userId });
  // After the #, so that it reaches no server's log.
  return { url: `${originOf(web, request)}${baseOf(request)}/chat#invite=${token}`, expiresAt: expiresAt.getTime() };
}

/** Makes an invite link or an API key for the operator, who has been checked. */
export async function admit(web: Web, what: string, request: Request): Promise<object> {
  if (what === "invites") {
    const { workspaceId, workspaceName, ...invite } = await readBody(request, operatorsInvite);
    await web.people.openWorkspace(workspaceId, workspaceName);
    return makeInvite(web, request, workspaceId, invite);
  }
  const { workspaceId, workspaceName, name } = await readBody(request, newKey);
  const [token, userId] = [randomToken(), `key-${randomId().slice(0, 16)}`];
  await web.people.openWorkspace(workspaceId, workspaceName);
  await web.people.addKey(workspaceId, userId, name, await digest(token));
  return { token, userId, workspaceId };
}
