import { spelledOut } from "../lib/support/text.ts";

const PROGRESS_AFTER_MS = 1000;
const PROGRESS_EVERY_MS = 5000;
/** Control characters but for tab and line feed, and the marks that reorder what follows them. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

const writeStdout = process.stdout.write.bind(process.stdout);

/** Spells out what a terminal would obey. The spelling is JSON's, so JSON keeps its meaning. */
export const printable = (text: string): string => text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, spelledOut);

/** For a value inside a line, which must not pass for lines of ours. */
export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

export const indent = (text: string, prefix: string): string =>
  text
    .split("\n")
    .map((line) => (prefix + line).trimEnd())
    .join("\n");

/** Sends all else that would go to stdout, such as a configuration's `console.log`, to stderr. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
  // The reader has seen enough, as `head` does.
  process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? 0 : 1));
}

/** Resolves once it is written, since exiting drops what a pipe has not taken yet. */
export const printRaw = (chunk: string | Uint8Array) => new Promise<unknown>((resolve) => writeStdout(chunk, resolve));

export const print = (text: string) => printRaw(`${printable(text)}\n`);

export const note = (text: string) =>
  new Promise<unknown>((resolve) => process.stderr.write(`${printable(text)}\n`, resolve));

/** Says what is going on, if it takes long. */
export async function withProgress<T>(doing: string | (() => string), work: Promise<T>): Promise<T> {
  const startedAt = Date.now();
  const tell = () => {
    void note(`${typeof doing === "string" ? doing : doing()}… ${Math.round((Date.now() - startedAt) / 1000)} s`);
    timer = setTimeout(tell, PROGRESS_EVERY_MS);
  };
  let timer = setTimeout(tell, PROGRESS_AFTER_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}
