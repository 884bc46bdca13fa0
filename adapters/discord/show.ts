import type { Adapter, Lifecycle } from "../../lib/contract/adapter.ts";
import type { Files } from "../../lib/contract/files.ts";
import type { Stamp } from "../../lib/contract/page.ts";
import { withMark } from "../../lib/support/mark.ts";
import type { DiscordApi } from "./api.ts";
import { fileBody, pageBody } from "./body.ts";
import { answersByWebhook, type DiscordPlace, markOf } from "./place.ts";
import { viaWebhook } from "./webhook.ts";

interface Visible {
  content: string;
  embeds?: { title?: string; description?: string; footer?: { text: string } }[];
}

type Posted = Visible & { id: string };
type Writes = Required<
  Pick<
    Adapter<DiscordPlace> & Files<DiscordPlace> & Lifecycle<DiscordPlace>,
    "show" | "upload" | "remove" | "dismiss" | "reservesFirst"
  >
>;

/** An edit keeps the fields that it leaves out. */
const CLEARED = { embeds: [], components: [] };

const wordsOf = ({ content, embeds = [] }: Visible) =>
  JSON.stringify([content, ...embeds.map(({ title, description, footer }) => [title, description, footer?.text])]);

export function createWrites(api: DiscordApi, applicationId: string): Writes {
  const webhook = viaWebhook(api, applicationId);
  // A command's token opens only its own messages, and not a panel from before it.
  const isEarlier = ({ interaction = "0" }: DiscordPlace, id: string) =>
    id !== "@original" && BigInt(id) < BigInt(interaction);
  const call = <Result>(place: DiscordPlace, method: string, id: string, body?: object) =>
    answersByWebhook(place) && !isEarlier(place, id)
      ? webhook<Result>(place, method, `/messages/${id}`, body)
      : api<Result>(method, `/channels/${place.channel}/messages/${id}`, body);

  /** A command's first message takes the place of its "thinking" sign. */
  function create(place: DiscordPlace, { nonce, isFirst }: Stamp, bodyWith: (fields: object) => object) {
    if (answersByWebhook(place)) {
      const body = bodyWith({});
      return isFirst ? call<Posted>(place, "PATCH", "@original", body) : webhook<Posted>(place, "POST", "", body);
    }
    const reply = place.replyTo && { message_reference: { message_id: place.replyTo, fail_if_not_exists: false } };
    const body = bodyWith({ ...reply, nonce, enforce_nonce: true });
    return api<Posted>("POST", `/channels/${place.channel}/messages`, body);
  }

  async function dismiss(place: DiscordPlace): Promise<void> {
    if (answersByWebhook(place)) await call(place, "DELETE", "@original");
  }

  return {
    async show(place, page, shown, stamp) {
      const unmarked = await pageBody(page);
      const mark = stamp.isRecorded ? "" : markOf(place, stamp.reference);
      const body = { ...unmarked, content: withMark(unmarked.content, mark) };
      if (shown)
        return { id: (await call<Posted>(place, "PATCH", shown.id, { ...CLEARED, ...body })).id, text: page.text };
      // Replacing the "thinking" sign is an edit, and an edit notifies nobody.
      if (page.ping && stamp.isFirst) await dismiss(place);
      const isFirst = stamp.isFirst && !page.ping;
      const posted = await create(place, { ...stamp, isFirst }, (fields) => ({ ...body, ...fields }));
      // A repeated nonce returns the earlier message, which may hold earlier words.
      return { id: posted.id, text: wordsOf(posted) === wordsOf(body) ? page.text : undefined };
    },

    async upload(place, file, stamp) {
      const content = markOf(place, stamp.reference);
      const { id } = await create(place, stamp, (fields) => fileBody(file, { ...fields, content }));
      return { id, fileName: file.name };
    },

    remove: (place, { id }) => call(place, "DELETE", id),
    dismiss,
    reservesFirst: answersByWebhook,
  };
}
