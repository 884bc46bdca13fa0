import type { Attachment } from "../../contract/attachment.ts";
import type { Carrier } from "../../files/contract.ts";
import { EARLIER_BYTES, INLINE_BYTES } from "../../files/limits.ts";
import { Busy, HOLD_MS } from "../../support/limiter.ts";
import type { Capacity } from "../capacity.ts";
import type { Turn } from "../claim.ts";

/** For a file whose size is not known before it is fetched. */
const ASSUMED_BYTES = INLINE_BYTES / 4;
/** Large files are read one by one, and no more than half of this stays in the prompt. */
const MOST_BYTES = 2 * INLINE_BYTES;

const filesOf = (carriers: Carrier[]) => carriers.flatMap(({ attachments }) => attachments);
const bytesOf = (files: Attachment[]) => files.reduce((sum, { size }) => sum + (size ?? ASSUMED_BYTES), 0);
const isInline = ({ reading }: Attachment) => reading?.kind === "inline";

/** Reads a turn's files once the instance has room for them, and holds the room of those that stay in its prompt. */
export async function withRoomForFiles<Files extends Map<Attachment, unknown>>(
  { files: room }: Pick<Capacity, "files">,
  { seat, grants, claim, workSignal: signal }: Turn,
  [fresh, earlier]: [Carrier[], Carrier[]],
  read: () => Promise<Files>,
): Promise<Files> {
  const unread = bytesOf(filesOf(fresh).filter((file) => !file.reading || isInline(file)));
  const weight = Math.min(MOST_BYTES, unread + Math.min(EARLIER_BYTES, bytesOf(filesOf(earlier).filter(isInline))));
  if (!weight) return read();
  const grant = await room.take(seat, { weight, since: claim.turn.startedAt, waitMs: HOLD_MS, signal });
  if (!grant) throw new Busy("instance");
  grants.push(grant);
  const files = await read();
  grant.resize(bytesOf([...files.keys()]));
  return files;
}

/** For a tool. It goes on without room in the end, as the turns that hold it may be waiting for more themselves. */
export async function withRoomForFile<T>(
  { files: room }: Pick<Capacity, "files">,
  { seat, workSignal: signal }: Turn,
  file: Attachment,
  read: () => Promise<T>,
): Promise<T> {
  const weight = Math.min(MOST_BYTES, bytesOf([file]));
  const grant = (await room.take(seat, { weight, waitMs: HOLD_MS, signal })) ?? room.tryTake(seat, weight, true);
  return read().finally(grant?.release);
}
