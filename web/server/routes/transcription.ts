import { LRUCache } from "lru-cache";
import { PART_BYTES } from "../../../lib/contract/files.ts";
import { upTo } from "../../../lib/support/cache.ts";
import { transcript } from "../../protocol.ts";
import { readBytes, refusal } from "../http.ts";
import { route, WORKSPACE } from "../route.ts";

const TRANSCRIBE_WITHIN_MS = 30_000;
/** Dictation sends about one request a second, each with the few seconds since the last pause. */
const MAX_A_MINUTE = { requests: 180, bytes: 40_000_000 };

/** By person, on this instance. */
const usage = new LRUCache<string, { requests: number; bytes: number }>({
  ...upTo(10_000),
  ttl: 60_000,
  ttlResolution: 0,
});

export const transcriptionRoute = route(
  {
    method: "POST",
    path: `${WORKSPACE}/transcriptions`,
    summary: "Turns up to 4 MB of sound into text",
    takes: "audio/*",
    response: transcript,
  },
  async ({ c, web, site, caller, workspace }) => {
    const { transcribe } = site;
    if (!transcribe) throw refusal(501, "Dictation is off. The bot's operator can set TRANSCRIPTION_MODEL.");
    const type = /^audio\/[\w.+-]+/.exec(c.req.header("content-type") ?? "")?.[0];
    if (!type) throw refusal(415, "Send sound, with a content-type such as audio/wav.");
    const key = JSON.stringify([site.bot.id, workspace.id, caller.userId]);
    if (!usage.has(key)) usage.set(key, { requests: 0, bytes: 0 });
    const used = usage.get(key) ?? { ...MAX_A_MINUTE };
    if (++used.requests > MAX_A_MINUTE.requests || used.bytes > MAX_A_MINUTE.bytes)
      throw refusal(429, "That is more dictation than one minute allows. Try again in a minute.");
    const audio = await readBytes(c.req.raw, PART_BYTES);
    if (!audio.length) throw refusal(400, "The recording is empty.");
    used.bytes += audio.length;
    const visit = { workspaceId: workspace.id, isDM: false, author: caller.author };
    const text = await transcribe(visit, audio, type, AbortSignal.timeout(TRANSCRIBE_WITHIN_MS)).catch(
      (error: unknown) => {
        web.log.error("Dictation failed", { error });
        throw refusal(502, "The transcription model did not answer. Try again, or type instead.");
      },
    );
    if (text === undefined) throw refusal(429, "A usage limit leaves no room for dictation. Try again later.");
    return { text };
  },
);
