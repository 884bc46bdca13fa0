import type { Attachment } from "../contract/attachment.ts";
import { idOf } from "../files/id.ts";
import { isCovered, type Span } from "../files/spans.ts";
import { cutAt } from "../files/text.ts";
import type { GivenFiles } from "./build.ts";

/** Ends an earlier message of the thread that is too long for the prompt. */
export const REST_LEFT_OUT = "\n[The rest of this message is left out.]";
export const MESSAGE_IN_PART =
  "An earlier message of this thread is long, and only its start was read. Attach it as a file if the rest matters.";

const SEND_AGAIN = "Send it again, or write what matters in it.";

interface Files {
  /** Those that were opened for this turn. */
  fresh: Attachment[];
  earlier: Attachment[];
  given: GivenFiles;
  spans: Span[];
}

const named = ({ name }: Attachment) => `\`${name.replace(/[`\n]/g, " ")}\``;

const inPart = (file: Attachment) =>
  `${named(file)} is long, and only a part of it was read. Ask me to read all of it, or name the part that matters.`;

function notesOn(file: Attachment, spans: Span[]): string[] {
  const { reading } = file;
  const id = idOf(file);
  if (!reading || reading.kind === "withheld") return [];
  const isCut = reading.kind === "text" && reading.isCut;
  const own = spans.filter((span) => span.id === id);
  // A tool or a sandbox has had the file itself.
  if (own.some(({ isOriginal }) => isOriginal)) return [];
  if (reading.kind === "unread") {
    if (!own.length) return [`${named(file)} was not read: ${reading.why}. ${reading.advice ?? SEND_AGAIN}`];
    return isCovered(id, 0, own) ? [] : [inPart(file)];
  }
  return [
    ...(isCut && !isCovered(id, cutAt(reading.text), own) ? [inPart(file)] : []),
    ...(reading.loss ? [`${named(file)} ${reading.loss}.`] : []),
  ];
}

/** What the person is told of the files that the model did not get whole. It marks the earlier ones that it names. */
export function fileNotes({ fresh, earlier, given, spans }: Files): string[] {
  const isOpened = (file: Attachment) => spans.some(({ id }) => id === idOf(file));
  const dropped = earlier.filter((file) => {
    const { reading, isLeftOut } = file;
    return (!reading || reading.kind === "inline") && !isLeftOut && !given.has(file) && !isOpened(file);
  });
  for (const file of dropped) file.isLeftOut = true;
  return [
    ...[...fresh, ...earlier.filter(isOpened)].flatMap((file) => notesOn(file, spans)),
    ...(dropped.length
      ? [
          `This answer was written without these earlier files: ${dropped.map(named).join(", ")}. Name one if I should look at it.`,
        ]
      : []),
  ];
}
