import { LRUCache } from "lru-cache";
import { readRules } from "../config/access.ts";
import type { Platform } from "../config/platforms.ts";
import type { AccessRules, PolicyOptions } from "../config/policy.ts";
import type { Membership, Visit } from "../contract/directory.ts";
import type { Env } from "../contract/host.ts";
import type { Author, Forwarded, Message } from "../contract/message.ts";
import { triggerOf } from "../contract/trigger.ts";
import type { Payer } from "../store/budgets.ts";
import { upTo } from "../support/cache.ts";
import type { Limit } from "./limits.ts";

const EVERYONE = "*";

export interface Verdict {
  /** For the operator. Missing when they are let in. */
  refusal?: string | undefined;
  payer: Payer;
}

interface Entrant extends Visit {
  /** The author's roles are those of an earlier day. */
  hasOldRoles?: boolean;
  /** No rule keeps the operator out, and only places' limits count. */
  isOperator?: boolean;
  /** No rule keeps out what the configuration names, but its own limits count too. */
  isTrigger?: boolean;
}

const names = (list: string[] | undefined, ...ids: (string | undefined)[]) =>
  list?.some((id) => id === EVERYONE || ids.includes(id)) ?? false;

const rule = (kind: "allow" | "deny", list: keyof AccessRules) =>
  `access.${kind}.${list} (${`${kind}_${list}`.toUpperCase()})`;

export type Access = ReturnType<typeof createAccess>;

/** Judges the visitors of one adapter. It asks the platform only what a rule or a limit needs, and rejects if that fails. */
export function createAccess({ name, adapter }: Platform, options: PolicyOptions, env: Env, limits: Limit[]) {
  const { allow, deny, external, bystanders, dms } = readRules(options, name, env);
  const hasRoleRules = Boolean(allow.roles || deny.roles);
  const hasAllowList = Boolean(allow.users || allow.roles);
  const hasWorkspaceRules = Boolean(allow.workspaces || deny.workspaces) || hasRoleRules;
  const needsWorkspace = hasWorkspaceRules || limits.some(({ scope }) => scope === "workspace");
  const needsParent = allow.channels || deny.channels || limits.some(({ scope }) => scope === "channel");
  const lastSeenIn = new LRUCache<string, string>(upTo(10_000));

  function byPerson({ author, isDM }: Visit): string | undefined {
    if (names(deny.users, author.userId)) return `The person is in ${rule("deny", "users")}.`;
    if (author.isExternal && !external)
      return "The person belongs to another organisation. access.external (ALLOW_EXTERNAL) lets such people in.";
    return isDM && !dms ? "Direct messages are switched off by access.directMessages (ALLOW_DMS)." : undefined;
  }

  function byWorkspace(workspaceId: string): string | undefined {
    if (names(deny.workspaces, workspaceId)) return `The workspace is in ${rule("deny", "workspaces")}.`;
    if (!allow.workspaces || names(allow.workspaces, workspaceId)) return undefined;
    return `The workspace ${workspaceId} is not in ${rule("allow", "workspaces")}.`;
  }

  function byChannel(
    { channelId, isDM }: Pick<Visit, "channelId" | "isDM">,
    parentId: string | undefined,
  ): string | undefined {
    if (!channelId) return undefined;
    if (names(deny.channels, channelId, parentId)) return `The channel is in ${rule("deny", "channels")}.`;
    if (isDM || !allow.channels || names(allow.channels, channelId, parentId)) return undefined;
    return `The channel ${parentId ?? channelId} is not in ${rule("allow", "channels")}.`;
  }

  async function byRoles({ author, workspaceId }: Visit, memberships: Membership[], needsAllowing = true) {
    const roles = memberships.flatMap((membership) => membership.roles);
    const hasRoleIn = async (ids: string[] | undefined) =>
      ids && (names(ids, ...roles) || (await adapter.directory?.isInGroup?.(author, ids, workspaceId)));
    if (await hasRoleIn(deny.roles)) return `The person has a role or group in ${rule("deny", "roles")}.`;
    if (!needsAllowing || !hasAllowList || names(allow.users, author.userId) || (await hasRoleIn(allow.roles)))
      return undefined;
    const lists = (["users", "roles"] as const).filter((list) => allow[list]).map((list) => rule("allow", list));
    return `The person is not covered by ${lists.join(" or ")}.`;
  }

  /** The workspaces whose rules the visit follows, of those that are let in. */
  async function membershipsOf({ workspaceId, author, hasOldRoles }: Entrant): Promise<Membership[]> {
    if (!adapter.directory?.memberships || !needsWorkspace) return [{ workspaceId, roles: author.roles ?? [] }];
    if (workspaceId === adapter.directory?.noWorkspace) {
      const among = names(allow.workspaces) ? undefined : allow.workspaces;
      const shared = await adapter.directory.memberships(author.userId, {
        among,
        likely: lastSeenIn.get(author.userId),
      });
      return shared.filter((membership) => !byWorkspace(membership.workspaceId));
    }
    const isKnown = !hasRoleRules || (author.roles && !hasOldRoles);
    const search = { among: [workspaceId], earlierRoles: author.roles };
    const [found] = isKnown ? [author] : await adapter.directory.memberships(author.userId, search);
    return [{ workspaceId, roles: found?.roles ?? [] }];
  }

  /** Only the rules on people count, as those on places have let in whoever brings the words. */
  async function mayBeRead(source: Author | Forwarded, workspaceId: string): Promise<boolean> {
    const hasLists = hasAllowList || deny.users || deny.roles;
    const given = "userId" in source ? source : hasLists && (await adapter.directory?.authorOf?.(source));
    if (!given || given.isMe) return true;
    if (names(deny.users, given.userId)) return false;
    const needsOrigin = !bystanders && (!external || hasAllowList) && given.isExternal === undefined;
    const author = { ...given, ...(needsOrigin && (await adapter.directory?.originOf?.(given.userId, workspaceId))) };
    if (author.isExternal && !external && !bystanders) return false;
    // An alert or a build's report is what people ask about, and nobody lists its app.
    const needsAllowing = !bystanders && !author.isBot;
    const visit = { workspaceId, author, isDM: false };
    const needsRoles = deny.roles || (needsAllowing && allow.roles);
    return !(await byRoles(visit, needsRoles ? await membershipsOf(visit) : [], needsAllowing));
  }

  async function judge(entrant: Entrant): Promise<Verdict> {
    const { workspaceId, channelId, isDM, inThread = false, author, isOperator } = entrant;
    const isLetIn = isOperator || entrant.isTrigger;
    const isOutside = workspaceId === adapter.directory?.noWorkspace;
    const user = isOperator ? undefined : `${name}:${author.userId}`;
    const atOnce = !isLetIn && (byPerson(entrant) ?? (isOutside ? undefined : byWorkspace(workspaceId)));
    if (atOnce) return { refusal: atOnce, payer: { user } };

    if (adapter.directory?.memberships && needsWorkspace && !isOutside) lastSeenIn.set(author.userId, workspaceId);
    const [parentId, memberships] = await Promise.all([
      needsParent && channelId && !isDM ? adapter.directory?.parentChannel?.(channelId, inThread) : undefined,
      isLetIn ? [] : membershipsOf(entrant),
    ]);
    const home = `${name}:${memberships[0]?.workspaceId ?? workspaceId}`;
    const app = author.isBot ? user : undefined;
    const payer = { user, app, workspace: home, channel: channelId && `${home}/${parentId ?? channelId}` };
    if (isLetIn) return { payer };
    if (hasWorkspaceRules && !memberships.length)
      return { payer, refusal: "The person was found in no workspace that the bot is in and its access rules allow." };
    return { payer, refusal: byChannel(entrant, parentId) ?? (await byRoles(entrant, memberships)) };
  }

  function judgeMessage({
    workspaceId,
    channelId,
    isDM,
    inThread,
    author,
    kind,
    proactive,
  }: Message): Promise<Verdict> {
    const hasOldRoles = Boolean(proactive) || kind === "expiry";
    const isOperator = hasOldRoles && author.isBot && author.userId === "operator";
    const isTrigger = hasOldRoles && Boolean(triggerOf(author));
    return judge({ workspaceId, channelId, isDM, inThread, author, hasOldRoles, isOperator, isTrigger });
  }

  /** Whether the rules let the bot into a channel that is no thread. */
  const opensChannel = (channelId: string) => !byChannel({ channelId, isDM: false }, undefined);

  return { judge, judgeMessage, opensChannel, mayBeRead };
}
