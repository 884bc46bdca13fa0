import type { Author } from "./message.ts";

export const MAX_COMMENT_CHARS = 2000;

/** What a person thinks of an answer. It starts no turn, and replaces their earlier rating of that answer. */
export interface Rating {
  workspaceId: string;
  channelId: string;
  isDM: boolean;
  author: Author;
  /** A message of the answer, or the `Stamp.reference` that it was written with. */
  of: { messageId: string } | { reference: string };
  /** Left out, their rating is taken back, whatever it is. */
  isGood?: boolean | undefined;
  /** Left out, an earlier comment stays while the verdict does. */
  comment?: string | undefined;
  /** Takes their rating back, if it has this verdict. */
  isWithdrawn?: boolean | undefined;
  /** Invites them to say more. It is called once the rating is stored. */
  askForComment?: (() => Promise<unknown>) | undefined;
}
