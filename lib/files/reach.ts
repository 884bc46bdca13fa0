// What the agent can open beyond its prompt.
import type { Reading } from "../contract/attachment.ts";
import type { HistoryEntry } from "../store/records.ts";
import { shortId } from "./id.ts";
import { SEND_ALONE } from "./refusals.ts";

export const READ_ATTACHMENT = "read_attachment";

/** The store ends a long message of the history with this. */
export const CUT_MARK = " [cut]";

/** A file that is unread only for lack of room can be opened all the same. */
export const isWithinReach = (reading: Reading | undefined): boolean =>
  reading?.kind !== "unread" || reading.advice === SEND_ALONE;

export const isCutMessage = ({ key, text }: HistoryEntry): boolean => Boolean(key) && text.endsWith(CUT_MARK);

export const messageIdOf = ({ key = "" }: HistoryEntry): string => shortId(key);
