import type { ToolContext } from "../config/options.ts";
import type { Adapter } from "../contract/adapter.ts";
import type { Readable } from "../contract/history.ts";
import type { Message, Written } from "../contract/message.ts";
import type { FactScope, Facts } from "../store/facts.ts";
import type { Database } from "../store/postgres/index.ts";

/** What the built-in tools may see in one turn. It comes from the turn, and nothing that a model writes can widen it. */
export interface Scope {
  db: Database;
  bot: string;
  conversationId: string;
  /** The audiences whose messages may be read: the turn's own, and the workspace's shared channels where allowed. */
  audiences(): Promise<string[]>;
  /** The audience of a channel in the turn's workspace. */
  audienceOf(channelId: string): string;
  /** The messages, with the words blanked that the access policy keeps from the model. */
  withholding<T extends Written>(target: Readable, messages: T[]): Promise<T[]>;
  /** How many calls of this tool the answer has made before this one. */
  callsBefore(toolName: string, idempotencyKey: string): number;
  maxSearches: number;
  /** Older messages are out of reach, as they are of the history. */
  ttlMs: number | undefined;
  facts: Facts;
  factScope: FactScope;
  adapter: Adapter;
  question: Message;
  knowledge: Record<string, string> | undefined;
}

/** Kept under a symbol, so that it is no part of what people's own tools are promised. */
export const SCOPE = Symbol("scope");

export const scopeOf = (context: unknown): Scope => (context as ToolContext & { [SCOPE]: Scope })[SCOPE];
