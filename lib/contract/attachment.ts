/** What became of a file. It is stored with its message. */
export type Reading =
  /** It goes to the model as a file. */
  | { kind: "inline" }
  /** `guess` is the code page that it was taken to be in. */
  | {
      kind: "text";
      text: string;
      guess?: string | undefined;
      via?: "ocr" | "transcript" | undefined;
      isCut?: boolean | undefined;
    }
  /** `why` ends the sentence "NAME was not read: …", for the person and the model alike. */
  | { kind: "unread"; why: string; mayPass?: boolean | undefined };

export interface Attachment {
  /** The platform's id of the file. */
  id?: string | undefined;
  /** Set on a link in the message's text, which is no file of the platform's. */
  isLink?: boolean | undefined;
  isVoice?: boolean | undefined;
  reading?: Reading | undefined;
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
