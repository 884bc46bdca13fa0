import type { AttachedFile } from "../contract/attachment.ts";
import type { Content, Excerpt, Item } from "./contract.ts";
import { idOf } from "./id.ts";
import { original, type Span } from "./spans.ts";

/** The files that one turn may open. They come from its conversation, and nothing that a model writes can add to them. */
export interface ConversationFiles {
  /** Newest first. `isNew`: it came with this turn. `isOlder`: its message has left the history. */
  list(): (Item & { isNew: boolean; isOlder?: boolean })[];
  read(item: Item, excerpt: Excerpt, signal?: AbortSignal): Promise<Content>;
  bytes(item: Item): Promise<Uint8Array>;
  /** The person is not told that this part was left out. */
  noteRead(span: Span): void;
}

export const attachedFiles = (files: ConversationFiles): AttachedFile[] =>
  files.list().map((item) => {
    const { name, mimeType, size } = item.attachment;
    const id = idOf(item.attachment);
    async function bytes() {
      const data = await files.bytes(item);
      files.noteRead(original(id));
      return data;
    }
    return { id, name, mimeType, size, messageId: item.messageId, bytes };
  });
