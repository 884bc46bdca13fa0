// How a prompt shows a file, and points to what it leaves out.
import type { ModelMessage } from "ai";
import type { Attachment } from "../contract/attachment.ts";
import { idOf } from "../files/id.ts";
import { CUT_MARK, isCutMessage, isWithinReach, messageIdOf, READ_ATTACHMENT } from "../files/reach.ts";
import { cutAt } from "../files/text.ts";
import type { HistoryEntry } from "../store/records.ts";
import { inert, tag } from "./tags.ts";

const MAX_OLDER_FILES = 20;

const readsOn = (id: string, offset: number) =>
  `${READ_ATTACHMENT} with the id ${id} searches it, or reads on from offset ${offset}`;

/** `isGiven` says that its bytes go to the model right after the tag. */
export function fileTag(file: Attachment, isGiven: boolean): string {
  const { name, mimeType, size, url, isExternal, isLink, reading } = file;
  const known = { name, type: mimeType, bytes: size, link: isExternal || isLink ? url : undefined };
  if (reading?.kind === "text") {
    const { via, isCut, guess, loss, text } = reading;
    const encoding = guess && `guessed as ${guess}; if letters look wrong, say so and ask for the file as UTF-8`;
    const cut = isCut ? { cut: "yes", rest: readsOn(idOf(file), cutAt(text)) } : {};
    return tag("file", { ...known, from: via, ...cut, encoding, note: loss && `it ${loss}` }, inert(text));
  }
  if (isGiven)
    return tag("file", { ...known, note: reading?.kind === "inline" && reading.loss ? `it ${reading.loss}` : "" });
  return tag("file", {
    ...known,
    unread: reading?.kind === "unread" ? reading.why : "it is not given in this turn",
    rest: isWithinReach(reading) ? `${READ_ATTACHMENT} with the id ${idOf(file)} opens it` : "",
  });
}

export function withWayToRest(entry: HistoryEntry): HistoryEntry {
  if (!isCutMessage(entry)) return entry;
  return { ...entry, text: `${entry.text} [${readsOn(messageIdOf(entry), entry.text.length - CUT_MARK.length)}.]` };
}

/** Names the files of the messages that the prompt no longer holds. Every later turn pays for it, so it is one line. */
export function olderFiles(entries: Pick<HistoryEntry, "attachments">[]): HistoryEntry[] {
  const names = entries
    .flatMap((entry) => entry.attachments ?? [])
    .filter(({ reading }) => reading?.kind !== "withheld" && isWithinReach(reading))
    .slice(-MAX_OLDER_FILES)
    .map((file) => `${file.name} (${idOf(file)})`);
  const text = `[Files of older messages, which ${READ_ATTACHMENT} opens by id: ${names.join(", ")}]`;
  return names.length ? [{ role: "context", text }] : [];
}

/** The tool is offered only to a prompt that names it, so that no other pays for it. */
export const pointsToMore = (messages: ModelMessage[]): boolean =>
  messages.some(
    ({ content }) =>
      Array.isArray(content) && content.some((part) => part.type === "text" && part.text.includes(READ_ATTACHMENT)),
  );
