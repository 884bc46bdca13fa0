import type { APIMessageComponentInteraction } from "discord-api-types/v10";
import * as z from "zod";
import type { Action, Message } from "../../lib/contract/message.ts";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import { isSnowflake, snowflake } from "./content.ts";
import { envelopeOf, interaction, isManager } from "./interactions.ts";
import { isOwnCustomId, readCustomId } from "./panel.ts";
import type { DiscordPlace } from "./place.ts";
import { FLAG } from "./protocol.ts";

const customId = z.object({ custom_id: z.string() });

export const click = interaction.extend({
  data: customId.extend({ values: looseList(z.string()) }),
  message: z.object({
    id: snowflake,
    flags: loose(z.number()),
    components: looseList(z.object({ components: looseList(customId) })),
  }),
});
click satisfies Reads<typeof click, APIMessageComponentInteraction>;

type ClickEvent = z.infer<typeof click>;

/** A panel holds no buttons but its own, so whatever comes from one is ours, however garbled. */
const isOnPanel = ({ data, message }: ClickEvent): boolean =>
  [data, ...message.components.flatMap((row) => row.components)].some((button) => isOwnCustomId(button.custom_id));

/** The Chat SDK puts a button's value on a line after its id. Its `decodeDiscordCustomId` would load discord.js. */
function actionOf({ data, message }: ClickEvent): Action {
  const [actionId = "", ...lines] = data.custom_id.split("\n");
  return { actionId, value: data.values[0] ?? (lines.join("\n") || undefined), messageId: message.id };
}

export function normaliseClick(event: ClickEvent): Message<DiscordPlace> {
  const message = envelopeOf(event, Boolean((event.message.flags ?? 0) & FLAG.Ephemeral));
  const { channelId: channel, isDM, inThread, place } = message;
  // The turn answers where the click was, so a forged button must not reach a conversation that is held elsewhere.
  // A mention that got no thread is held in its channel, under the mention's id.
  const isHeldHere = (threadId: string) =>
    place.isPrivate || threadId.includes(":private:")
      ? threadId === message.threadId
      : threadId.split(":")[0] === channel || (!isDM && !inThread && isSnowflake(threadId));
  const target = readCustomId(event.data.custom_id);
  const { requestId, choice, threadId } =
    target && isHeldHere(target.threadId) ? target : { requestId: "", choice: "", threadId: message.threadId };
  const isShared = threadId !== channel;
  return {
    ...message,
    ...(isOnPanel(event) ? { click: { requestId, choice } } : { action: actionOf(event) }),
    author: { ...message.author, isManager: isManager(event) },
    kind: "click",
    threadId,
    inThread: inThread && !isShared,
    place: { ...place, replyTo: isShared ? event.message.id : undefined, click: event.id },
  };
}
