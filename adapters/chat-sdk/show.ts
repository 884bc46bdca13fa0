import type { AdapterPostableMessage, CardElement } from "chat";
import type { Actions, Adapter } from "../../lib/contract/adapter.ts";
import { forbidden, PlatformError } from "../../lib/contract/errors.ts";
import type { Files } from "../../lib/contract/files.ts";
import type { Page } from "../../lib/contract/page.ts";
import { fileToSend } from "../../lib/support/bytes.ts";
import { type BridgePlace, type Client, unlessDoneAlready } from "./client.ts";
import { messageIdOf, shownIdOf } from "./content.ts";
import { canEdit, cardOf, type Formatter, literal } from "./format.ts";
import type { PostLog } from "./history.ts";

const UPLOAD_TIMEOUT_MS = 60_000;

type Writes = Pick<
  Adapter<BridgePlace> & Files<BridgePlace> & Actions<BridgePlace>,
  "show" | "remove" | "upload" | "whisper"
>;

const tooLong = () => new PlatformError("The adapter would cut this message short", { kind: "rejected" });

export function createWrites(client: Client, formatter: Formatter, postLog: PostLog): Writes {
  const { sdk, platform, call } = client;

  const defused = (card: CardElement): CardElement =>
    JSON.parse(JSON.stringify(card), (_, value) => (typeof value === "string" ? formatter.defuse(value) : value));

  function toPostable(place: BridgePlace, { text, plain, card, panel, ping }: Page): AdapterPostableMessage {
    const pinged = ping && ("user" in ping ? ping.user : ping.role);
    const mention = pinged && (platform.mention?.(pinged) ?? `@${pinged}`);
    const isForChannel = place.isChannel || sdk.channelIdFromThreadId(place.threadId) === place.threadId;
    const element = panel ? cardOf(panel, isForChannel, formatter) : card && defused(card);
    if (element) {
      if (mention) element.children.unshift({ type: "text", content: mention });
      if (!formatter.cardFits(element)) throw tooLong();
      return { card: element, fallbackText: text };
    }
    if (!mention) return plain ? { raw: text } : { markdown: text };
    // A mention may be a link, which plain text cannot hold. On a line of its own it leaves a code block intact.
    const markdown = `${mention}\n${plain ? literal(text) : text}`;
    return formatter.fits(markdown) ? { markdown } : { raw: `@${pinged}\n${text}` };
  }

  async function post(place: BridgePlace, message: AdapterPostableMessage, timeoutMs?: number): Promise<string> {
    const send = (place.isChannel && sdk.postChannelMessage) || sdk.postMessage;
    const { id } = await call("postMessage", () => send.call(sdk, place.threadId, message), timeoutMs);
    postLog.posted(place, id);
    return shownIdOf(platform, id);
  }

  return {
    async show(place, page, shown, { reference }) {
      const { text } = page;
      if (shown && canEdit(client, place)) {
        const message = toPostable(place, page);
        const edit = () => sdk.editMessage(place.threadId, messageIdOf(shown.id), message);
        await call("editMessage", edit).catch(unlessDoneAlready);
        return { id: shown.id, text };
      }
      // Without edits only final text is posted, so a recorded message says this already. A card's outcome is news.
      const isOutcome = page.panel && !page.panel.request;
      if (shown && shown.text === undefined && !isOutcome) return { id: shown.id, text };
      postLog.posting(reference);
      return { id: await post(place, toPostable(place, page)), text };
    },

    async remove(place, { id }) {
      // Such adapters throw an error that cannot be told from a passing one.
      if (!canEdit(client, place)) throw forbidden(`${sdk.name} cannot delete messages`);
      await call("deleteMessage", () => sdk.deleteMessage(place.threadId, messageIdOf(id)));
    },

    ...(platform.uploads && {
      async upload(place, { name, mimeType, data }) {
        const files = [{ filename: name, mimeType, data: fileToSend(data, name) }];
        return { id: await post(place, { raw: "", files }, UPLOAD_TIMEOUT_MS), fileName: name };
      },
    }),

    async whisper({ place, author }, text) {
      const message = { markdown: formatter.defuse(text) };
      if (!formatter.fits(message.markdown)) throw tooLong();
      const ephemeral = async () => sdk.postEphemeral?.(place.threadId, author.userId, message);
      if (await call("postEphemeral", ephemeral)) return;
      // A direct conversation may have more than two people in it, so the author's own comes first.
      const own = await call("openDM", async () => sdk.openDM?.(author.userId));
      const threadId = own ?? (place.isDM ? place.threadId : undefined);
      if (!threadId || sdk.isDM?.(threadId) === false) {
        throw forbidden(`${sdk.name} has no private way to reach this person`);
      }
      await post({ threadId, isDM: true }, message);
    },
  };
}
