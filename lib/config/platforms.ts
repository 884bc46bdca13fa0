import type { AdapterServices } from "../contract/adapter.ts";
import { setInstalled } from "../store/personal-data.ts";
import type { Channel, Services } from "./bot.ts";
import { adapterEntries } from "./entries.ts";
import { needsOf } from "./needs.ts";
import type { AdapterOptions, BotOptions, ToolDisplayFunction } from "./options.ts";
import { defaultTypingStatus } from "./typing-status.ts";

const resultsOnly =
  (format: NonNullable<AdapterOptions["formatToolCall"]>): ToolDisplayFunction =>
  (event) => {
    if (event.kind !== "result" && event.kind !== "error") return undefined;
    const result = event.kind === "result" ? event.result : event.error;
    const args = event.args as Record<string, unknown>;
    const message = format({ toolName: event.toolName, args, result, isError: event.kind === "error" });
    return message ? { kind: "post", message } : undefined;
  };

function chosenDisplay({ toolDisplay, formatToolCall, cards }: AdapterOptions): AdapterOptions["toolDisplay"] {
  if (toolDisplay) return toolDisplay;
  if (formatToolCall) return resultsOnly(formatToolCall);
  return cards === undefined ? undefined : cards ? "cards" : "text";
}

/** The adapters that have credentials, with their options' defaults filled in. */
export async function createChannels(
  bot: BotOptions,
  services: Omit<AdapterServices, "name" | "admits" | "needs"> & Pick<Services, "stores">,
): Promise<Map<string, Channel>> {
  const { chatOptions, handlers } = bot.channels;
  const channels = new Map<string, Channel>();
  for (const [name, options] of adapterEntries(bot)) {
    const { streaming = true, typingStatus = true, autoRespond = [], allowBots: bots = [] } = options;
    const admits = { autoRespond, bots, reactions: Boolean(handlers?.onReaction) };
    const adapter = await options.adapter.create({
      ...services,
      name,
      admits,
      onInstallation: (workspaceId, isInstalled) =>
        setInstalled(services.stores.db, services.botId, name, workspaceId, isInstalled),
      needs: needsOf(bot, name, services.env),
    });
    if (!adapter) continue;

    const chosen = chosenDisplay(options);
    const wanted = chosen ?? adapter.traits?.defaultToolDisplay ?? "cards";
    const lacksStream = !streaming && (wanted === "timeline" || wanted === "grouped");
    if (lacksStream && chosen)
      services.log.warn(`toolDisplay "${wanted}" needs streaming, so cards are used`, { adapter: name });
    channels.set(name, {
      name,
      adapter,
      platform: options.adapter.platform,
      formatError: options.formatError,
      cors: options.cors,
      sharedChannels: options.sharedChannels,
      approvers: options.approvers,
      handOff: options.handOff,
      gateway: options.gateway ?? true,
      streaming: streaming !== false,
      updateIntervalMs:
        (typeof streaming === "object" && streaming.updateIntervalMs) || chatOptions?.streamingUpdateIntervalMs,
      plain: options.textFormat === "plain",
      toolDisplay: lacksStream ? "cards" : wanted,
      typingStatus: typingStatus === true ? defaultTypingStatus : typingStatus,
    });
  }
  return channels;
}
