import { codeOf } from "../../lib/contract/errors.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import type { SlackApi } from "./api.ts";
import { bodyOf, markdownBlock, tag } from "./body.ts";
import { moved } from "./errors.ts";
import type { SlackPlace } from "./place.ts";
import { createStreams, isStreamOver, showing, startsStream } from "./stream.ts";

const NOT_A_MEMBER = ["not_in_channel", "channel_not_found"];
const RESPONSE_ID = "response-";

/** What went through a response URL has no timestamp, so it cannot be changed. */
const isOutOfReach = (place: SlackPlace, { id }: Shown) => place.viaResponseUrl || id.startsWith(RESPONSE_ID);

export function createShow(api: SlackApi) {
  const streams = createStreams(api);

  async function edit({ channel }: SlackPlace, page: Page, { id: ts }: Shown, stamp: Stamp): Promise<Shown> {
    const body = await bodyOf(page, stamp);
    // Markdown replaces earlier blocks by itself, and may not be sent along with any.
    const blocks = body.markdown_text ? undefined : [];
    try {
      await api.call("chat.update", { channel, ts, metadata: tag(stamp), blocks, ...body });
      return showing(ts, page);
    } catch (error) {
      if (codeOf(error) === "streaming_state_conflict") return { id: ts, streaming: true };
      throw error;
    }
  }

  async function post(place: SlackPlace, page: Page, stamp: Stamp): Promise<Shown> {
    // An unfurl would make Slack fetch whatever address the model wrote.
    const args = { channel: place.channel, thread_ts: place.threadTs, unfurl_links: false, unfurl_media: false };
    try {
      const body = { ...args, metadata: tag(stamp), ...(await bodyOf(page, stamp)) };
      return showing((await api.call<{ ts: string }>("chat.postMessage", body)).ts, page);
    } catch (error) {
      const canRespond = place.secret && NOT_A_MEMBER.includes(String(codeOf(error)));
      throw canRespond ? moved({ ...place, recipient: undefined, viaResponseUrl: true }, error) : error;
    }
  }

  async function respond(responseUrl: string, { threadTs }: SlackPlace, page: Page, stamp: Stamp): Promise<Shown> {
    const { markdown_text: markdown, ...body } = await bodyOf(page);
    const rich = markdown ? { blocks: [markdownBlock(String(markdown))] } : body;
    await api.respond(responseUrl, {
      response_type: "in_channel",
      replace_original: false,
      thread_ts: threadTs,
      ...rich,
    });
    return showing(RESPONSE_ID + stamp.nonce, page);
  }

  async function show(place: SlackPlace, page: Page, shown: Shown | undefined, stamp: Stamp): Promise<Shown> {
    if (shown && isOutOfReach(place, shown)) return showing(shown.id, page);
    if (shown) return (shown.streaming ? streams.extend : edit)(place, page, shown, stamp);
    if (place.viaResponseUrl && place.secret) return respond(place.secret, place, page, stamp);
    return place.recipient && startsStream(page) ? streams.start(place, page) : post(place, page, stamp);
  }

  async function remove(place: SlackPlace, shown: Shown): Promise<void> {
    if (isOutOfReach(place, shown)) return;
    const args = { channel: place.channel, ts: shown.id };
    if (shown.streaming) {
      await api.call("chat.stopStream", args).catch((error: unknown) => {
        if (!isStreamOver(error)) throw error;
      });
    }
    await api.call("chat.delete", args);
  }

  return { show, remove };
}
