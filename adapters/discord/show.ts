import type { Adapter, Lifecycle } from "../../lib/contract/adapter.ts";
import type { Files } from "../../lib/contract/files.ts";
import type { Stamp } from "../../lib/contract/page.ts";
import { withMark } from "../../lib/support/mark.ts";
import type { DiscordApi } from "./api.ts";
import { type Body, fileBody, type NewMessage, pageBody } from "./body.ts";
import { answersByWebhook, type DiscordPlace, markOf } from "./place.ts";
import { ORIGINAL, viaWebhook } from "./webhook.ts";

type Writes = Required<
  Pick<
    Adapter<DiscordPlace> & Files<DiscordPlace> & Lifecycle<DiscordPlace>,
    "show" | "upload" | "remove" | "dismiss" | "reservesFirst"
  >
>;

/** An edit keeps the fields that it leaves out. */
const CLEARED: Body = { embeds: [], components: [] };

const wordsOf = ({ content, embeds = [] }: Body) =>
  JSON.stringify([content, ...embeds.map(({ title, description, footer }) => [title, description, footer?.text])]);

export function createWrites(api: DiscordApi, applicationId: string): Writes {
  const webhook = viaWebhook(api, applicationId);
  // A command's token opens only its own messages, and not a panel from before it.
  const tokenOpens = (place: DiscordPlace, id: string) =>
    answersByWebhook(place) && (id === ORIGINAL || BigInt(id) >= BigInt(place.interaction ?? 0));

  const edit = (place: DiscordPlace, message: string, body: Body) =>
    tokenOpens(place, message)
      ? webhook.edit(place, message, body)
      : api("PATCH /channels/:channel/messages/:message", { channel: place.channel, message }, body);

  /** A command's first message takes the place of its "thinking" sign. */
  function create(
    place: DiscordPlace,
    { nonce, isFirst }: Stamp,
    bodyWith: (fields: NewMessage) => NewMessage | FormData,
  ) {
    if (answersByWebhook(place))
      return isFirst ? webhook.edit(place, ORIGINAL, bodyWith({})) : webhook.post(place, bodyWith({}));
    const { channel, replyTo } = place;
    const reference = replyTo ? { message_id: replyTo, fail_if_not_exists: false } : undefined;
    return api(
      "POST /channels/:channel/messages",
      { channel },
      bodyWith({ message_reference: reference, nonce, enforce_nonce: true }),
    );
  }

  async function dismiss(place: DiscordPlace): Promise<void> {
    if (answersByWebhook(place)) await webhook.remove(place, ORIGINAL);
  }

  return {
    async show(place, page, shown, stamp) {
      const unmarked = await pageBody(page);
      const mark = stamp.isRecorded ? "" : markOf(place, stamp.reference);
      const body = { ...unmarked, content: withMark(unmarked.content, mark) };
      if (shown) return { id: (await edit(place, shown.id, { ...CLEARED, ...body })).id, text: page.text };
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

    remove: (place, { id }) =>
      tokenOpens(place, id)
        ? webhook.remove(place, id)
        : api("DELETE /channels/:channel/messages/:message", { channel: place.channel, message: id }),
    dismiss,
    reservesFirst: answersByWebhook,
  };
}
