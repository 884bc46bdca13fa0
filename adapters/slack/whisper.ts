import { escapeSlackText } from "@chat-adapter/slack/format";
import { troubleOf } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { SlackApi } from "./api.ts";
import { markdownBlock } from "./body.ts";
import type { SlackPlace } from "./place.ts";
import { defusePings } from "./style.ts";

export function createWhisper(api: SlackApi) {
  return async ({ place, author, inThread }: Message<SlackPlace>, markdown: string): Promise<void> => {
    const text = defusePings(markdown);
    // Slack does not show an ephemeral message in a thread that has no replies yet.
    const thread = { thread_ts: inThread ? place.threadTs : undefined };
    const post = (content: { text: string } | { markdown_text: string }) =>
      api.call("chat.postEphemeral", { channel: place.channel, user: author.userId, ...content, ...thread });
    try {
      await post({ markdown_text: text }).catch((error: unknown) => {
        if (troubleOf(error).kind !== "rejected") throw error;
        return post({ text: escapeSlackText(text) });
      });
    } catch (error) {
      if (!place.secret) throw error;
      // Without `replace_original: false`, it would take the place of a clicked panel, for everyone.
      const privately = { response_type: "ephemeral", replace_original: false };
      await api.respond(place.secret, { ...privately, ...thread, blocks: [markdownBlock(text)] });
    }
  };
}
