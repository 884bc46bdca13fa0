import type { Platform } from "../config/platforms.ts";
import type { Log } from "../contract/host.ts";
import type { Message } from "../contract/message.ts";
import { Delivery } from "../reply/delivery.ts";
import { persist } from "../reply/persist.ts";
import type { Coordinator } from "../store/coordinator.ts";
import { messageKey } from "../store/keys.ts";

const MESSAGES_CHECKED = 50;

/** Without Postgres, the only signs that a thread is followed are that the bot was mentioned or has spoken in it. */
async function isAddressed({ adapter }: Platform, message: Message): Promise<boolean> {
  if (message.kind !== "subscribed") return message.kind !== "reaction";
  const earlier = await adapter.history?.earlier?.(message, MESSAGES_CHECKED);
  return Boolean(earlier?.mentionsBot || earlier?.messages.some(({ author }) => author.isMe));
}

function post(log: Log, { adapter }: Platform, message: Message, text: string, reference: string): Promise<void> {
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
export async function tellUnstored(
  { log, coordinator }: { log: Log; coordinator: Coordinator },
  platform: Platform,
  message: Message,
  text: string,
  reference: string,
) {
  try {
    if (!(await persist(() => isAddressed(platform, message)))) return;
    if (!(await coordinator.isFirstToTell(messageKey(platform, message)).catch(() => true))) return;
    if (message.kind === "click") await persist(async () => platform.adapter.actions?.whisper?.(message, text));
    else await post(log, platform, message, text, reference);
  } catch (error) {
    log.error("The person could not be told either", { reference, error });
  }
}
