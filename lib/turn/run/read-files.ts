// Reads the files of a turn's prompt, at each of its attempts.
import type { Attachment } from "../../contract/attachment.ts";
import { idOf } from "../../files/id.ts";
import type { Meter } from "../../policy/meter.ts";
import type { ReadFiles } from "../../prompt/build.ts";
import type { Busy } from "../../support/limiter.ts";
import type { Turn } from "../claim.ts";
import { hasTimeFor, type PutOffParts } from "../put-off.ts";
import { withRoomForFiles } from "./file-room.ts";
import { type FileParts, sourceOf } from "./files.ts";

/** What an earlier attempt paid a model to read is not paid for again. */
function takeUpReadings({ claim, journal }: Turn): void {
  for (const { key, attachments } of journal.state.files ?? []) {
    const files = claim.messages.find((message) => message.key === key)?.attachments ?? [];
    for (const before of attachments ?? []) {
      const file = files.find((each) => idOf(each) === idOf(before));
      if (file && before.reading?.kind === "text" && before.reading.via) file.reading ??= before.reading;
    }
  }
}

/** It throws a `Busy` while a model that reads the files is worth waiting for. After that, they are named as unread. */
export function readFilesOf(parts: FileParts & PutOffParts, turn: Turn, meter: Meter | undefined): ReadFiles {
  takeUpReadings(turn);
  // The history's files have had their wait, or nobody asked about them.
  const isOld = (file: Attachment) => turn.claim.history.some(({ attachments }) => attachments?.includes(file));
  return (fresh, earlier, refusesPdfs) =>
    withRoomForFiles(parts.capacity, turn, [fresh, earlier], async () => {
      const heldUp = new Map<Attachment, Busy>();
      const onBusy = (file: Attachment, busy: Busy) => void (isOld(file) || heldUp.set(file, busy));
      const files = await parts.files.prepare({ ...sourceOf(turn), fresh, earlier, refusesPdfs, meter, onBusy });
      const busy = meter && [...heldUp.values()].find((each) => hasTimeFor(parts, turn, each));
      if (!busy) return files;
      for (const file of heldUp.keys()) file.reading = undefined;
      throw busy;
    });
}
