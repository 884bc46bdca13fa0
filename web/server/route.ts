import type { Context } from "hono";
import type * as z from "zod";
import type { Site } from "../../lib/contract/routes.ts";
import type { Membership, ReachedChannel, Viewer, Wanted } from "../../lib/store/web-records.ts";
import type { Caller, createCallers } from "./callers.ts";
import type { Web } from "./context.ts";
import { refusal } from "./http.ts";

export const WORKSPACE = "/api/web/workspaces/:workspace";
export const CHANNEL = `${WORKSPACE}/channels/:channel`;

export interface Call {
  c: Context;
  web: Web;
  site: Site;
  callers: ReturnType<typeof createCallers>;
}

export interface InWorkspace extends Call {
  caller: Caller;
  workspace: Membership;
}

export interface InChannel extends InWorkspace {
  channel: ReachedChannel;
  viewer: Viewer;
}

/** The path decides what is checked before the handler runs, so no route can forget it. */
type CallAt<Path> = Path extends `${typeof CHANNEL}${string}`
  ? InChannel
  : Path extends `${typeof WORKSPACE}${string}`
    ? InWorkspace
    : Call;

export interface Description<Path extends string = string, Body = unknown, Query = unknown> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: Path;
  summary: string;
  body?: z.ZodType<Body>;
  maxBodyBytes?: number;
  /** The type of a body that is not JSON. */
  takes?: string;
  query?: z.ZodType<Query>;
  /** Left out, with `gives` too, the response is 204. */
  response?: z.ZodType;
  /** The type of a response that is not JSON. */
  gives?: string;
  isPublic?: boolean;
  adminsOnly?: boolean;
  /** It only sends a message, so it may rest on a recent check of the caller. */
  isHurried?: boolean;
}

export interface Route extends Description {
  handle(call: Call, input: { body: unknown; query: unknown }): Promise<unknown>;
}

export const route = <Path extends string, Body, Query>(
  description: Description<Path, Body, Query>,
  handle: (call: CallAt<Path>, input: { body: Body; query: Query }) => Promise<unknown>,
): Route => ({ ...description, handle });

export const param = ({ c }: Call, name: string): string => c.req.param(name) ?? "";

/** Another workspace's things look just like things that do not exist. */
export const notFound = (what: string) => refusal(404, `There is no such ${what}.`);

export function isAllowed({ site, caller, workspace }: InWorkspace, channelId?: string, isDM = false) {
  const visit = { workspaceId: workspace.id, channelId, isDM, author: caller.author };
  return site.allows(visit);
}

export const keptOut = () => refusal(403, "You may not use the bot here. Ask its operator.");

export function assertAdmin({ workspace }: InWorkspace): void {
  if (workspace.role !== "admin") throw refusal(403, "Only an admin of the workspace may do this.");
}

/** Finds the caller, and checks their right to the workspace and, if one is wanted, the channel. */
export async function enter(call: Call, wanted: Wanted, mayTrust = false): Promise<InWorkspace | InChannel> {
  const caller = await call.callers.find(call.c, call.site, wanted, mayTrust);
  const { workspace, channel, userId, hash } = caller;
  if (!workspace) throw notFound("workspace");
  if (!channel && wanted.channelId !== undefined && !wanted.ownName) throw notFound("channel");
  const inside = { ...call, caller, workspace };
  if (!(await isAllowed(inside, channel?.id, channel?.isPrivate))) throw keptOut();
  return channel ? { ...inside, channel, viewer: { channelKey: channel.key, userId, hash } } : inside;
}
