import type { Bot, Channel } from "../config/bot.ts";
import type { Message } from "../contract/message.ts";
import { Delivery } from "../reply/delivery.ts";
import { persist } from "../reply/persist.ts";
import { messageKey } from "./arrival.ts";

const MESSAGES_CHECKED = 50;

/** Without Postgres, the only signs that a thread is followed are that the bot was mentioned or has spoken in it. */
async function isAddressed({ adapter }: Channel, message: Message): Promise<boolean> {
  if (message.kind !== "subscribed") return message.kind !== "reaction";
  const earlier = await adapter.history?.earlier?.(message, MESSAGES_CHECKED);
  return Boolean(earlier?.mentionsBot || earlier?.messages.some(({ author }) => author.isMe));
}

function post({ log }: Bot, { adapter }: Channel, message: Message, text: string, reference: string): Promise<void> {
  let tries = 0;
  return persist(async () => {
    const controller = new AbortController();
    const delivery = new Delivery({
      adapter,
      question: message,
      search: { reference, after: message.position },
      saved: tries++ ? { posts: [] } : undefined,
      plain: true,
      refusalNotice: text,
      fence: 0,
      log,
      signal: controller.signal,
      onFailure: ({ cause }) => controller.abort(cause),
    });
    delivery.set("notice", { text }, true);
    await delivery.close();
  });
}

/** Tells a person that their message could not be stored, when the platform will not send it again. */
export async function tellUnstored(bot: Bot, channel: Channel, message: Message, text: string, reference: string) {
  const { log, coordinator } = bot;
  try {
    if (!(await persist(() => isAddressed(channel, message)))) return;
    if (!(await coordinator.isFirstToTell(messageKey(bot, channel, message)).catch(() => true))) return;
    if (message.kind === "click") await persist(async () => channel.adapter.actions?.whisper?.(message, text));
    else await post(bot, channel, message, text, reference);
  } catch (error) {
    log.error("The person could not be told either", { reference, error });
  }
}
