import type {
  APIChatInputApplicationCommandInteractionData,
  APIInteraction,
  APIMessageApplicationCommandInteractionData,
  InteractionResponseType,
} from "discord-api-types/v10";
import { ASK_ABOUT, COMMAND, MESSAGE, PRIVATE_OPTION } from "../../adapters/discord/protocol.ts";
import { readJson } from "../../lib/support/parse.ts";
import type { ClickOptions, CommandOptions, MessageOptions, ObservedMessage, Sent } from "../platform/types.ts";
import { asJson, type Fields, isFields, type Part, randomHex, type Unchecked } from "../platform/values.ts";
import { toAttached } from "./cdn.ts";
import { editMessage } from "./channel-routes.ts";
import { choicesOf } from "./content.ts";
import { type Guild, type Interaction, MessageFlag } from "./guild.ts";
import { followUp } from "./interaction-routes.ts";
import { snowflake, timeOfSnowflake } from "./snowflake.ts";
import type { DiscordWebhooks } from "./webhooks.ts";

const TOKEN_LIFETIME_MS = 15 * 60_000;
const RESPOND_WITH_MESSAGE: InteractionResponseType.ChannelMessageWithSource = 4;
const Permission = { manageServer: 1n << 5n, sendMessages: 1n << 11n, sendInThreads: 1n << 38n };

type Respond = (interaction: Interaction, type: unknown, data: Fields) => void;

/** Commands and clicks, which Discord sends as signed requests, or over the socket. */
export function createInteractions(guild: Guild, webhooks: DiscordWebhooks) {
  const commandId = snowflake();

  function begin(
    options: MessageOptions & ClickOptions,
    fields: Part<Pick<APIInteraction, "type" | "message">> & { data: object },
    respond: Respond,
  ) {
    const channel = guild.channelFor(options);
    const id = snowflake(options.sentAt);
    const token = randomHex(64);
    const expiresAt = timeOfSnowflake(id) + TOKEN_LIFETIME_MS;
    const interaction: Interaction = { id, channel: channel.id, user: options.user ?? guild.userId, expiresAt };
    guild.interactions.set(token, interaction);
    const user = guild.rawUser(interaction.user);
    const granted =
      Permission.sendMessages | Permission.sendInThreads | (options.manager ? Permission.manageServer : 0n);
    const member = { user, nick: null, roles: options.roles ?? [], permissions: String(granted) };
    const payload = asJson({
      id,
      version: 1,
      token,
      application_id: guild.botUserId,
      channel_id: channel.id,
      channel,
      ...(channel.guild_id ? { context: 0, guild_id: channel.guild_id, member } : { context: 1, user }),
      authorizing_integration_owners: { 0: channel.guild_id ?? "0" },
      ...fields,
      ...options.extra,
    } satisfies Unchecked<APIInteraction>);
    interaction.respond = ({ type, data }) => {
      interaction.respond = undefined;
      respond(interaction, type, isFields(data) ? data : {});
    };
    const hasEndpoint = guild.hasInteractionsEndpoint;
    // Once the caller has given it its message.
    if (!hasEndpoint) queueMicrotask(() => guild.onEvent("INTERACTION_CREATE", payload));
    const sent: Sent = {
      id,
      channel: channel.id,
      room: channel.id,
      webhooks: async () => (hasEndpoint ? [await webhooks.sign(JSON.stringify(payload))] : []),
      async acknowledge(response) {
        const callback = readJson(await response.clone().text());
        if (response.ok && isFields(callback)) interaction.respond?.(callback);
      },
    };
    return { interaction, sent };
  }

  function command(text: string, options: CommandOptions = {}): Sent {
    const { name = "ask" } = options;
    const files = (options.files ?? []).map((file) => guild.cdn.list(toAttached(file)));
    const asked: Part<APIChatInputApplicationCommandInteractionData> = {
      id: commandId,
      type: COMMAND.ChatInput,
      name,
      options: [
        ...(text || name === "ask" ? [{ type: 3, name: "prompt", value: text }] : []),
        ...files.map(({ id }, index) => ({ type: 11, name: `file${index + 1}`, value: id })),
        ...(options.private ? [{ type: 5, name: PRIVATE_OPTION, value: true }] : []),
      ],
      ...(files.length > 0 && { resolved: { attachments: Object.fromEntries(files.map((file) => [file.id, file])) } }),
    };
    return invoke(asked, MESSAGE.ChatInputCommand, options);
  }

  function askAbout(target: Sent | ObservedMessage, options: CommandOptions = {}): Sent {
    const message = guild.messageOf(target);
    const asked: Part<APIMessageApplicationCommandInteractionData> = {
      id: commandId,
      type: COMMAND.Message,
      name: options.private ? ASK_ABOUT.privately : ASK_ABOUT.openly,
      target_id: message.id,
      resolved: { messages: { [message.id]: guild.toRaw(message) } },
    };
    return invoke(asked, MESSAGE.ContextMenuCommand, { ...options, channel: message.channel });
  }

  function invoke(asked: object, messageType: number, options: CommandOptions): Sent {
    const { interaction, sent } = begin(options, { type: 2, data: asked }, ({ user }, type, data) => {
      original.ephemeral = (Number(data.flags) & MessageFlag.Ephemeral) !== 0;
      if (original.ephemeral)
        Object.assign(original, { visibleTo: user, flags: original.flags | MessageFlag.Ephemeral });
      if (type === RESPOND_WITH_MESSAGE) editMessage(guild, original, data, { viaWebhook: true });
    });
    // The bot is assumed to defer, since its first edit may arrive before the fake is shown its response.
    const original = guild.add({
      channel: sent.channel,
      user: guild.botUserId,
      type: messageType,
      flags: MessageFlag.Loading,
      hidden: true,
      interaction,
    });
    interaction.original = original;
    return sent;
  }

  function click(message: ObservedMessage, label: string, options: ClickOptions = {}): Sent {
    const choice = choicesOf(message.raw.components).find((each) => each.label === label);
    if (!choice) throw new Error(`There is no button "${label}" among ${JSON.stringify(message.buttons)}`);
    const pressed = { ...choice.data, custom_id: options.value ?? choice.data.custom_id };
    const { interaction, sent } = begin(
      { ...options, channel: message.channel },
      { type: 3, message: message.raw, data: pressed },
      (clicked, type, data) => type === RESPOND_WITH_MESSAGE && followUp(guild, clicked, data),
    );
    interaction.original = guild.transcript.entries.find(({ id }) => id === message.id);
    return sent;
  }

  return { command, askAbout, click };
}
