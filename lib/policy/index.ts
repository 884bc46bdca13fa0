import type { BotParts, Channel } from "../config/bot.ts";
import type { Author } from "../contract/message.ts";

/** Someone, in some place. Without a channel, the question is whether they may use the workspace at all. */
export interface Visit {
  workspaceId: string;
  channelId?: string | undefined;
  isDM: boolean;
  author: Author;
}

export interface Policy {
  /** Why the access policy keeps them out, for the operator. Nothing, if it lets them in. */
  refusal(channel: Channel, visit: Visit): Promise<string | undefined>;
}

export async function createPolicy(_parts: BotParts): Promise<Policy> {
  return { refusal: async () => undefined };
}
