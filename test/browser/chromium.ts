import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { lazily } from "../../lib/support/cache.ts";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome"];
const OFFLINE_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Starts the Chromium that is installed. Playwright's own download is not needed. */
export function launchChromium(flags: string[] = []): Promise<Browser> {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => PROGRAM_NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM_PATH || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("The browser tests need Chromium. Put it on PATH, or set CHROMIUM_PATH.");
  return chromium.launch({ executablePath, args: [...OFFLINE_FLAGS, ...flags] });
}

/** One browser for all the tests of a worker. Playwright closes it when the process ends. */
export const sharedChromium = lazily(() => launchChromium());
