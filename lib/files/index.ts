import type { Media, MediaRequest, MediaServices } from "./contract.ts";
import { linksIn, ruleFor } from "./links.ts";
import { readSettings } from "./settings.ts";

/** Checks the options and makes no request. Providers and readers are loaded with the first file. */
export async function createMedia(services: MediaServices): Promise<Media> {
  const settings = readSettings(services);
  const hasLink = (text: string) => settings.links.length && linksIn(text).some((url) => ruleFor(settings.links, url));
  const hasWork = ({ fresh, earlier }: MediaRequest) =>
    fresh.some(({ attachments, text }) => attachments.length || hasLink(text)) ||
    earlier.some(({ attachments }) => attachments.some(({ reading }) => reading?.kind === "inline"));
  return {
    maxFileBytes: settings.maxFileBytes,
    transcribe: settings.transcript,
    prepare: async (request) =>
      hasWork(request) ? (await import("./prepare.ts")).prepare(settings, request) : new Map(),
    read: async (item, source, excerpt) => (await import("./content.ts")).reread(item, settings, source, excerpt),
    check: async (item, source) => (await import("./check.ts")).problemWith(item, settings, source),
    bytes: async (item, source) => (await import("./download.ts")).bytesOf(item, settings, source),
  };
}
