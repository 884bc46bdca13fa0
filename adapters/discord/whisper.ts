import { unlessRefused } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { DiscordApi } from "./api.ts";
import { type Body, NO_PINGS } from "./body.ts";
import { patiently } from "./patiently.ts";
import type { DiscordPlace } from "./place.ts";
import { FLAG } from "./protocol.ts";
import { styleFor } from "./style.ts";
import { ORIGINAL, viaWebhook } from "./webhook.ts";

/** Invisible. It ends a whisper in a DM, so that it is left out when the DM is read. */
export const WHISPER_MARK = " \u2063";

// A preview would have Discord open a private link, which may work only once.
const bodyOf = (content: string, flags = 0): Body => ({
  content,
  flags: flags | FLAG.SuppressEmbeds,
  allowed_mentions: NO_PINGS,
});

export function createWhisper(api: DiscordApi, applicationId: string) {
  const webhook = viaWebhook(api, applicationId);

  async function followUp(place: DiscordPlace, content: string): Promise<boolean> {
    if (!place.click) {
      // While a command is "thinking", a follow-up becomes its public answer, whatever its flags say.
      const { flags = FLAG.Loading } = await webhook.get(place, ORIGINAL);
      if (flags & FLAG.Loading) return false;
    }
    await webhook.post(place, bodyOf(content, FLAG.Ephemeral));
    return true;
  }

  return async ({ place, author }: Message<DiscordPlace>, text: string): Promise<void> => {
    const content = styleFor(place, { plain: false }).format(text, false);
    const mayFollowUp = place.secret && place.sender === author.userId;
    if (mayFollowUp && (await patiently(() => followUp(place, content)).catch(unlessRefused))) return;
    // Even from a DM: a command can come from one between two people.
    const dm = await patiently(() => api("POST /users/@me/channels", {}, { recipient_id: author.userId }));
    await patiently(() => api("POST /channels/:channel/messages", { channel: dm.id }, bodyOf(content + WHISPER_MARK)));
  };
}
