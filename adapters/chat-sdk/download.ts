import { FileUnavailable, unlessRefused } from "../../lib/contract/errors.ts";
import type { Attachment, Message } from "../../lib/contract/message.ts";
import { unlessAborted } from "../../lib/support/time.ts";
import type { Link } from "./link.ts";

/** An adapter reads a whole file into memory, so its size cannot be checked on the way. */
const MAX_BYTES = 20 * 2 ** 20;
const TIMEOUT_MS = 60_000;

export function createDownload({ sdk, call }: Link) {
  return async (_question: Message, { id, url, size = 0 }: Attachment, _messageId: string, signal: AbortSignal) => {
    if (size > MAX_BYTES) throw new FileUnavailable("it is over 20 MB");
    const stored = { type: "file" as const, ...(url && { url }), ...(id && { fetchMetadata: JSON.parse(id) }) };
    const fetchData = async () => sdk.rehydrateAttachment?.(stored).fetchData?.();
    const data = await unlessAborted(call("rehydrateAttachment", fetchData, TIMEOUT_MS), signal).catch(unlessRefused);
    if (!data) throw new FileUnavailable("this platform does not let me open it");
    return new Response(new Uint8Array(data));
  };
}
