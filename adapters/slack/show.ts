import { codeOf, hasCode, unlessCode } from "../../lib/contract/errors.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import { type Args, moved, type SlackApi } from "./api.ts";
import { bodyOf, markdownBlock, tag } from "./body.ts";
import type { SlackPlace } from "./place.ts";
import { extendStream, STREAM_OVER, showing, startStream, startsStream } from "./stream.ts";

const NOT_A_MEMBER = ["not_in_channel", "channel_not_found"];
const RESPONSE_ID = "response-";

/** What went through a response URL has no timestamp, so it cannot be changed. */
const isOutOfReach = (place: SlackPlace, { id }: Shown) => place.viaResponseUrl || id.startsWith(RESPONSE_ID);

/** Only a new message can turn mrkdwn off: `chat.update` has no such argument. */
async function newBody(page: Page, stamp?: Stamp) {
  const body = await bodyOf(page, stamp);
  return "parse" in body ? { ...body, mrkdwn: false } : body;
}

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

async function respond(api: SlackApi, responseUrl: string, { threadTs }: SlackPlace, page: Page, stamp: Stamp) {
  const body = await newBody(page);
  const rich = "markdown_text" in body ? { blocks: [markdownBlock(body.markdown_text)] } : body;
  const where = { response_type: "in_channel", replace_original: false, thread_ts: threadTs };
  await api.respond(responseUrl, { ...where, ...rich });
  return showing(RESPONSE_ID + stamp.nonce, page);
}

export async function show(api: SlackApi, place: SlackPlace, page: Page, shown: Shown | undefined, stamp: Stamp) {
  if (shown && isOutOfReach(place, shown)) return showing(shown.id, page);
  if (shown) return (shown.streaming ? extendStream : edit)(api, place.channel, page, shown, stamp);
  if (place.viaResponseUrl && place.secret) return respond(api, place.secret, place, page, stamp);
  const { recipient, threadTs } = place;
  return recipient && threadTs && startsStream(page)
    ? startStream(api, place, threadTs, page)
    : post(api, place, page, stamp);
}

export async function remove(api: SlackApi, place: SlackPlace, shown: Shown): Promise<void> {
  if (isOutOfReach(place, shown)) return;
  const args = { channel: place.channel, ts: shown.id };
  if (shown.streaming) await api.call("chat.stopStream", args).catch(unlessCode(STREAM_OVER));
  await api.call("chat.delete", args);
}
