// Why a file is not read, and what the person can do about it.
import { FileUnavailable } from "../contract/errors.ts";
import { MB } from "./limits.ts";

export class Unreadable extends FileUnavailable {
  readonly advice: string;
  /** What a library threw, for the operator's log. */
  fault: unknown;

  constructor(why: string, advice: string) {
    super(why);
    this.advice = advice;
  }
}

export const NO_ROOM = "the other files left no room for it";
export const SEND_ALONE = "Send it in a message of its own.";
export const SEND_LESS = "Send only the part that matters.";
const SEND_AS_OTHER = "Send it as a PDF, as an Office file or as text.";

const sizeOf = (bytes: number) => (bytes < MB ? `${bytes} bytes` : `${Number((bytes / MB).toFixed(1))} MB`);

export const noRoom = () => new Unreadable(NO_ROOM, SEND_ALONE);
export const tooLarge = (maxBytes: number) => new Unreadable(`it is larger than ${sizeOf(maxBytes)}`, SEND_LESS);
export const unpacksPast = (maxBytes: number) =>
  new Unreadable(`it unpacks to more than ${sizeOf(maxBytes)}`, SEND_LESS);
export const tooComplex = () => new Unreadable("it is too long or too complex to open here", SEND_LESS);
export const damaged = () =>
  new Unreadable("it is damaged, or is not what its name says", "Open it, save a new copy, and send that.");
/** What any failure of a reader becomes. */
export const asRefusal = (fault: unknown): FileUnavailable =>
  fault instanceof FileUnavailable ? fault : Object.assign(damaged(), { fault });
export const hasPassword = () => new Unreadable("it is locked with a password", "Send a copy without one.");
export const noText = () => new Unreadable("no text was found in it", "If it is a scan, send its pages as images.");
const isArchive = () => new Unreadable("it is an archive", "Unpack it, and send the files that matter.");
export const cannotShrink = () =>
  new Unreadable(
    "this picture is too large for the model, or of a kind that it cannot see",
    "Send a screenshot of it.",
  );

/** Office's old formats share their container with new files that have a password. */
const oldOffice = (name: string) =>
  /\.(doc|xls|ppt)[xm]$/i.test(name)
    ? hasPassword()
    : new Unreadable("it is in an old Office format", "Save it as .docx, .xlsx, .pptx or PDF, and send that.");

export function unsupported(type: string, name: string): Unreadable {
  if (type === "application/x-cfb" && !/\.ms[gi]$/i.test(name)) return oldOffice(name);
  if (/\.((doc|xls|ppt)[xm]|od[tsp])$/i.test(name)) return damaged();
  if (/\.xlsb$/i.test(name)) return new Unreadable("it is a binary workbook", "Save it as .xlsx, and send that.");
  if (/\.(pages|numbers|key)$/i.test(name))
    return new Unreadable("it is in Apple's own format", "Export it as a PDF or an Office file, and send that.");
  if (/\.(zip|tar|t?gz|bz2|xz|7z|rar)$/i.test(name) || type === "application/zip") return isArchive();
  if (type.startsWith("audio/")) return new Unreadable("no transcription model is set", "Write what it says.");
  if (type.startsWith("video/")) return new Unreadable("I cannot watch videos", "Send screenshots, or describe it.");
  if (type.startsWith("image/")) return new Unreadable("I am not set up to see such pictures", "Describe it in words.");
  if (type.startsWith("text/"))
    return new Unreadable("its content is not text", "Save it as UTF-8 text, and send that.");
  return new Unreadable("I cannot open this kind of file", SEND_AS_OTHER);
}
