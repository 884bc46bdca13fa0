import * as z from "zod";
import { digest } from "../../lib/support/crypto.ts";
import { baseOf } from "../../lib/support/mount.ts";
import { type Invite, id, newInvite, type SignInLink, workspaceChange } from "../protocol.ts";
import type { Web } from "./context.ts";
import { originOf, readBody, refusal, valid } from "./http.ts";
import { isKey, LISTED_CHARS, newMemberId, randomToken } from "./tokens.ts";

const DAY_MS = 86_400_000;
const MEMBERS_PER_LINK = 25;
/** A member has both devices at hand. The operator's link has to reach someone first. */
const SIGN_IN_WITHIN_MS = { device: 600_000, operator: DAY_MS };

const { name } = workspaceChange.shape;
const inWorkspace = { workspaceId: id.default("main"), workspaceName: name.optional() };
// Whoever the operator invites is likely to be the one who invites the rest.
const operatorsInvite = newInvite.extend({ ...inWorkspace, role: newInvite.shape.role.unwrap().default("admin") });
const newKey = z.strictObject({ ...inWorkspace, name });

export type OperatorsWish = { what: "invite" | "key" | "members" } | { what: "sign-in"; userId: string };

async function newLink(web: Web, request: Request, lastsMs: number) {
  const token = randomToken();
  // After the #, so that it reaches no server's log.
  const url = `${originOf(web, request)}${baseOf(request)}/chat#invite=${token}`;
  return { url, hash: await digest(token), expiresAt: new Date(Date.now() + lastsMs) };
}

function usesOf({ role, uses }: z.infer<typeof newInvite>): number {
  if (role === "member") return uses ?? MEMBERS_PER_LINK;
  if (uses && uses > 1)
    throw refusal(
      400,
      "A link for an admin is for one person. Make one for each, or invite them with the role member.",
    );
  return 1;
}

export async function makeInvite(
  web: Web,
  request: Request,
  workspaceId: string,
  wanted: z.infer<typeof newInvite>,
  userId?: string,
): Promise<Invite> {
  const [{ role }, uses] = [wanted, usesOf(wanted)];
  const { url, hash, expiresAt } = await newLink(web, request, wanted.days * DAY_MS);
  await web.invites.add(workspaceId, { hash, role, usesLeft: uses, expiresAt, userId });
  return { url, expiresAt: expiresAt.getTime(), id: hash.slice(0, LISTED_CHARS), role, uses };
}

/** A link that signs one browser in as a member. */
export async function makeSignInLink(
  web: Web,
  request: Request,
  userId: string,
  way: keyof typeof SIGN_IN_WITHIN_MS,
): Promise<SignInLink> {
  const workspaceId = await web.people.firstWorkspaceOf(userId);
  if (!workspaceId) throw refusal(404, "There is no such member.");
  if (isKey(userId)) throw refusal(409, "An API key is for a program, and cannot sign a browser in.");
  const { url, hash, expiresAt } = await newLink(web, request, SIGN_IN_WITHIN_MS[way]);
  await web.invites.add(workspaceId, { hash, role: "member", usesLeft: 0, expiresAt, userId, way });
  return { url, expiresAt: expiresAt.getTime() };
}

/** Serves the operator, who has been checked. */
export async function admit(web: Web, wish: OperatorsWish, request: Request): Promise<object> {
  if (wish.what === "sign-in") return makeSignInLink(web, request, wish.userId, "operator");
  if (wish.what === "members") {
    const { workspaceId } = valid(z.object(inWorkspace), Object.fromEntries(new URL(request.url).searchParams));
    return (await web.people.members(workspaceId)).map((member) => ({ ...member, person: `${web.name}:${member.id}` }));
  }
  if (wish.what === "invite") {
    const { workspaceId, workspaceName, ...wanted } = await readBody(request, operatorsInvite);
    const invite = await makeInvite(web, request, workspaceId, wanted);
    return { ...invite, workspaceName: await web.people.openWorkspace(workspaceId, workspaceName) };
  }
  const { workspaceId, workspaceName, name } = await readBody(request, newKey);
  const [token, userId] = [randomToken(), newMemberId("key")];
  await web.people.openWorkspace(workspaceId, workspaceName);
  await web.people.addKey(workspaceId, userId, name, await digest(token));
  return { token, userId, workspaceId };
}
