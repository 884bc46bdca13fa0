import { codeOf, forbidden, hasCode, unlessCode } from "../../lib/contract/errors.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import { type Args, moved, type SlackApi } from "./api.ts";
import { bodyOf, newBody, tag } from "./body.ts";
import { fileIdOf } from "./files.ts";
import type { SlackPlace } from "./place.ts";
import { isOutOfReach, replace, respond } from "./response-url.ts";
import { extendStream, STREAM_OVER, showing, startStream, startsStream, TOO_LONG } from "./stream.ts";
import { chunksFor, closed } from "./tasks.ts";

const NOT_A_MEMBER = ["not_in_channel", "channel_not_found"];
const BLOCKS_REFUSED = ["invalid_blocks", "msg_blocks_too_long", "block_mismatch"];

async function edit(api: SlackApi, channel: string, page: Page, { id: ts }: Shown, stamp: Stamp): Promise<Shown> {
  const body = await bodyOf(page, stamp);
  // Markdown replaces earlier blocks by itself, and may not be sent along with any.
  const blocks = "markdown_text" in body ? undefined : [];
  try {
    await api.call("chat.update", { channel, ts, metadata: tag(stamp), blocks, ...body });
    return showing(ts, page);
  } catch (error) {
    if (codeOf(error) === "streaming_state_conflict") return { id: ts, streaming: true };
    throw error;
  }
}

async function post(api: SlackApi, place: SlackPlace, page: Page, stamp: Stamp): Promise<Shown> {
  const { channel, threadTs } = place;
  // An unfurl would make Slack fetch whatever address the model wrote.
  const noUnfurls = { unfurl_links: false, unfurl_media: false } satisfies Partial<Args<"chat.postMessage">>;
  try {
    const args = { channel, thread_ts: threadTs, metadata: tag(stamp), ...noUnfurls, ...(await newBody(page, stamp)) };
    return showing((await api.call("chat.postMessage", args)).ts, page);
  } catch (error) {
    const canRespond = place.secret && hasCode(error, NOT_A_MEMBER);
    throw canRespond ? moved({ ...place, recipient: undefined, viaResponseUrl: true }, error) : error;
  }
}

async function write(api: SlackApi, place: SlackPlace, page: Page, shown: Shown | undefined, stamp: Stamp) {
  if (shown && isOutOfReach(place, shown)) return replace(api, place, page, shown);
  if (shown) return (shown.streaming ? extendStream : edit)(api, place.channel, page, shown, stamp);
  if (place.viaResponseUrl && place.secret) return respond(api, place.secret, place, page, stamp);
  if (place.isPrivate) throw forbidden("A private answer needs its response URL");
  const { recipient, threadTs } = place;
  return recipient && threadTs && startsStream(page)
    ? startStream(api, place, threadTs, page)
    : post(api, place, page, stamp);
}

/** The feedback buttons never cost an answer its formatting. */
export async function show(api: SlackApi, place: SlackPlace, page: Page, shown: Shown | undefined, stamp: Stamp) {
  return write(api, place, page, shown, stamp).catch((error: unknown) => {
    if (!page.isRateable || !hasCode(error, BLOCKS_REFUSED)) throw error;
    return write(api, place, { ...page, isRateable: false }, shown, stamp);
  });
}

export async function remove(api: SlackApi, place: SlackPlace, shown: Shown): Promise<void> {
  if (isOutOfReach(place, shown)) return;
  const file = fileIdOf(shown);
  if (file) return void (await api.call("files.delete", { file }));
  const args = { channel: place.channel, ts: shown.id };
  const chunks = chunksFor("", shown.progress && closed(shown.progress), shown.progress);
  if (shown.streaming)
    await api.call("chat.stopStream", { ...args, chunks }).catch(unlessCode([...STREAM_OVER, ...TOO_LONG]));
  await api.call("chat.delete", args);
}
