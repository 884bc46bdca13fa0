import type { Platform } from "../config/platforms.ts";
import type { Adapter } from "../contract/adapter.ts";
import type { Listed, Readable } from "../contract/history.ts";
import type { Log } from "../contract/host.ts";
import type { Author, Message } from "../contract/message.ts";
import type { Access } from "../policy/access.ts";
import { bystanderFilter } from "../policy/bystanders.ts";
import { withoutLeftOut } from "../policy/left-out.ts";
import type { FactScope, Facts } from "../store/facts.ts";
import { keyOf } from "../store/keys.ts";
import type { Database } from "../store/postgres/index.ts";
import type { Claim } from "../store/records.ts";
import { allCalls, type Run } from "../store/run.ts";
import { type Reach, reachOf } from "./reach.ts";

/** What the built-in tools may see in one turn. It comes from the turn, and nothing that a model writes can widen it. */
export interface Scope {
  db: Database;
  conversationId: string;
  reach(): Reach;
  /** The audience of a channel in the turn's workspace. */
  audienceOf(channelId: string): string;
  /** The messages, without the words that the access policy, a handler or `new` keeps from the model. */
  withholding(target: Readable, messages: Listed[]): Promise<Listed[]>;
  mayBeRead(author: Author): Promise<boolean>;
  /** The asker's, or else UTC. */
  timeZone(): Promise<string>;
  /** Channels are shared, and with them who is who. */
  sharesWorkspace: boolean;
  /** How many calls of this tool the answer has made before this one. */
  callsBefore(toolName: string, idempotencyKey: string): number;
  maxSearches: number;
  /** Older messages are out of reach, as they are of the history. */
  ttlMs: number | undefined;
  facts: Facts;
  factScope: FactScope;
  adapter: Adapter;
  question: Message;
}

/** A page can have a hundred authors, and platforms limit how fast they are looked up. */
const JUDGE_WITHIN_MS = 15_000;

export interface ScopeInput extends Pick<Scope, "db" | "facts" | "maxSearches" | "ttlMs" | "question"> {
  platform: Platform;
  access: Access;
  conversation: Claim["conversation"];
  run: Run;
  log: Log;
}

export function scopeOf(input: ScopeInput): Scope {
  const { platform, access, conversation, run, log, ...given } = input;
  const { db, question } = given;
  const { adapter } = platform;
  const bystanders = () => bystanderFilter(access, question, JUDGE_WITHIN_MS, log);
  return {
    ...given,
    adapter,
    conversationId: conversation.id,
    factScope: { conversationId: conversation.id, userId: run.requester.userId },
    audienceOf: (channelId) => keyOf(platform, question, channelId),
    reach: () => reachOf(platform, access, question, conversation.audience),
    async withholding({ channelId, threadId }, messages) {
      const channelIds = threadId ? [channelId, threadId] : [channelId];
      return bystanders().blanked(await withoutLeftOut(db, platform, question, { channelIds }, messages));
    },
    mayBeRead: (author) => bystanders().mayBeRead(author),
    async timeZone() {
      const { userId, timeZone } = run.requester;
      return timeZone ?? (await adapter.directory?.timeZone?.(userId, question.workspaceId).catch(() => {})) ?? "UTC";
    },
    sharesWorkspace: Boolean(platform.sharedChannels?.length),
    callsBefore: (toolName, id) =>
      allCalls(run.steps)
        .filter((call) => call.toolName === toolName)
        .findIndex((call) => call.id === id),
  };
}
