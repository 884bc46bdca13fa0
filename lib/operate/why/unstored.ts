import type { Platform, Platforms } from "../../config/platforms.ts";
import { handlerFor, type Settings } from "../../config/settings.ts";
import type { Message, MessageKind } from "../../contract/message.ts";
import { listenerProblems } from "../../inbox/listen.ts";
import type { Coordinator } from "../../store/coordinator.ts";
import { keyOf } from "../../store/keys.ts";
import type { Stories } from "../../store/stories.ts";
import type { Story } from "./story.ts";

const ON_ITS_WAY_MS = 60_000;

const HANDLERS: Record<MessageKind, string> = {
  mention: "onMention",
  dm: "onDirectMessage",
  subscribed: "onSubscribedMessage",
};

export interface UnstoredParts {
  settings: Pick<Settings, "handlers">;
  platforms: Platforms;
  coordinator: Coordinator;
}

const MENTION_IT = "Mention the bot to get an answer.";

/** Follows the checks that a message meets on its way into the store. */
async function whyIgnored(parts: UnstoredParts, platform: Platform, stories: Stories, message: Message) {
  const { kind, inThread, underBot, position } = message;
  const isOff = handlerFor(parts.settings, message) === false;
  if (kind === "subscribed" && !inThread) return `It does not mention the bot, and is in no thread. ${MENTION_IT}`;
  if (isOff) return `Its handler is switched off: channels.handlers.${HANDLERS[kind as MessageKind]} is false.`;
  if (kind !== "subscribed") return undefined;
  const thread = await stories.following(keyOf(platform, message, message.threadId), position);
  if (thread?.isTooEarly)
    return `It does not mention the bot, and was written before the mention that made the bot follow its thread. ${MENTION_IT}`;
  if (thread ? thread.subscribed : underBot) return undefined;
  return `It does not mention the bot, and the bot does not follow its thread. ${MENTION_IT}`;
}

async function likelyFix(parts: UnstoredParts, { name, label, adapter, gateway }: Platform): Promise<string> {
  const webhook = `Check that ${label} sends such events to /api/webhooks/${name}, and look in the log for "A webhook was refused".`;
  if (!adapter.socket) return `Check that the bot is in the channel. ${webhook}`;
  if (!gateway) return `The gateway is switched off, so only what is sent to the webhook arrives. ${webhook}`;
  const problems = await listenerProblems(parts);
  return problems.length
    ? `The gateway reports: ${problems.join(" ")}`
    : "The gateway reports no fault now. Check that the bot was running then, and that it may view the channel.";
}

/** Explains a message that the platform has and the store has not. Chatter is never stored, so this is worked out. */
export async function explainUnstored(
  parts: UnstoredParts,
  platform: Platform,
  stories: Stories,
  message: Message,
): Promise<Pick<Story, "outcome" | "summary">> {
  const ignored = await whyIgnored(parts, platform, stories, message);
  if (ignored) return { outcome: "ignored", summary: ignored };
  const otherwise =
    Date.now() - message.sentAt < ON_ITS_WAY_MS
      ? "It is under a minute old, so it may still be on its way."
      : "It may also have been pruned or erased since.";
  const fix = await likelyFix(parts, platform);
  return {
    outcome: "unknown",
    summary: `It is addressed to the bot, but its event never arrived or could not be stored. ${fix} ${otherwise} \`threadline doctor\` checks the set-up.`,
  };
}
