/** What became of a file. It is stored with its message. */
export type Reading =
  /** It goes to the model as a file, or a smaller copy of `copyBytes` does. */
  | { kind: "inline"; copyBytes?: number | undefined; loss?: string | undefined }
  /** `guess` is the code page that it was taken to be in. */
  | {
      kind: "text";
      text: string;
      guess?: string | undefined;
      via?: "ocr" | "transcript" | undefined;
      isCut?: boolean | undefined;
      /** Ends a sentence that begins with its name, and says what the text lacks, such as pictures. */
      loss?: string | undefined;
    }
  /** `why` ends the sentence "NAME was not read: …", for the person and the model alike. */
  | { kind: "unread"; why: string; advice?: string | undefined; mayPass?: boolean | undefined }
  /** A handler kept it from the agent. */
  | { kind: "withheld" };

export interface Attachment {
  /** The platform's id of the file. */
  id?: string | undefined;
  /** Set on a link in the message's text, which is no file of the platform's. */
  isLink?: boolean | undefined;
  isVoice?: boolean | undefined;
  reading?: Reading | undefined;
  /** The person has been told that prompts no longer hold it. */
  isLeftOut?: boolean | undefined;
  name: string;
  mimeType?: string | undefined;
  size?: number | undefined;
  url?: string | undefined;
  /** Where the platform has a smaller copy of a picture, for the adapter's `files.preview`. */
  previewUrl?: string | undefined;
  /** The message that holds it, if that is another than the one it is listed with, such as a quoted one. */
  messageId?: string | undefined;
  /** Lives outside the platform, so its URL is an ordinary link. */
  isExternal?: boolean | undefined;
}

/** A file of the conversation, as handlers and tools get it. */
export interface AttachedFile extends Pick<Attachment, "name" | "mimeType" | "size"> {
  /** What the model knows it by. */
  id: string;
  messageId: string;
  /** Downloads it as it was sent, or rejects with the reason. */
  bytes(): Promise<Uint8Array>;
}
