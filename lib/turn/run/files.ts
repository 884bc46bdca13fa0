import type { Media, Source } from "../../files/contract.ts";
import type { ConversationFiles } from "../../files/conversation.ts";
import { idOf } from "../../files/id.ts";
import type { Meter } from "../../policy/meter.ts";
import type { HistoryEntry } from "../../store/records.ts";
import type { Capacity } from "../capacity.ts";
import type { Turn } from "../claim.ts";
import { withRoomForFile } from "./file-room.ts";

export interface FileParts {
  files: Media;
  capacity: Pick<Capacity, "files">;
}

export function sourceOf({ platform, question, workSignal: signal, log }: Turn): Source {
  const { files } = platform.adapter;
  return {
    download: files?.download?.bind(files, question),
    preview: files?.preview?.bind(files, question),
    signal,
    log,
  };
}

/** The files of the turn's own messages, of the thread as it was read for the turn, of the history and from before it. */
export function filesOf({ files, capacity }: FileParts, turn: Turn, meter?: Meter): ConversationFiles {
  const { claim, journal } = turn;
  const itemsOf = (entries: Pick<HistoryEntry, "id" | "attachments">[], isNew: boolean) =>
    entries
      .toReversed()
      .flatMap(({ id, attachments }) =>
        (attachments ?? []).map((attachment) => ({ attachment, messageId: id ?? "", isNew })),
      );
  return {
    list() {
      const { context, handoff } = journal.state;
      const own = claim.messages.filter(
        ({ isCancelled, correction = "passed" }) => !isCancelled && correction === "passed",
      );
      const older = itemsOf(claim.olderFiles ?? [], false).map((item) => ({ ...item, isOlder: true }));
      return [...itemsOf([...(context ?? []), ...own], true), ...itemsOf(claim.history, false), ...older].filter(
        ({ attachment }) => attachment.reading?.kind !== "withheld" && !handoff?.withheld?.includes(idOf(attachment)),
      );
    },
    read: (item, excerpt, signal = turn.workSignal) =>
      withRoomForFile(capacity, turn, item.attachment, () =>
        files.read(item, { ...sourceOf(turn), meter, signal }, excerpt),
      ),
    bytes: (item) => withRoomForFile(capacity, turn, item.attachment, () => files.bytes(item, sourceOf(turn))),
    noteRead: (span) => journal.noteSpan(span),
  };
}
