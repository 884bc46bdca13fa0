import { OVERWRITE, PERMISSION } from "../../adapters/discord/protocol.ts";
import { createNetwork } from "../platform/network.ts";
import type { CommandOptions, FakePlatform, MessageOptions, ObservedMessage, Sent } from "../platform/types.ts";
import { createDiscordApi } from "./api.ts";
import { FakeGateway } from "./gateway.ts";
import { Guild } from "./guild.ts";
import { createDiscordPeople, type ForumPostOptions } from "./people.ts";
import { createDiscordWebhooks } from "./webhooks.ts";

export interface FakeDiscord extends FakePlatform {
  env: {
    DISCORD_BOT_TOKEN: string;
    DISCORD_PUBLIC_KEY: string;
    DISCORD_APPLICATION_ID: string;
    DISCORD_API_URL: string;
    DISCORD_GATEWAY: string;
  };
  /** A bot connects to it once `DISCORD_GATEWAY` is true and a transport feeds `accept`. */
  gateway: FakeGateway;
  guildId: string;
  /** The role that Discord manages for the bot. Mentioning it addresses the bot. */
  botRoleId: string;
  /** An ordinary role. Mentioning it does not. */
  teamRoleId: string;
  forumChannelId: string;
  /** A person opens a post in the forum. Its `title` is "New post" unless one is given. */
  forumPost(text: string, options?: ForumPostOptions): Sent;
  /** A person picks "Ask about this" from a message's context menu. */
  askAbout(message: Sent | ObservedMessage, options?: CommandOptions): Sent;
  /** A person opens a private thread, which hangs under no message, and writes in it. */
  privateThread(text: string, options?: MessageOptions): Sent;
  /** A person joins a server, or gets these roles there. Writing in one does the same. */
  join(user: string, options?: Pick<MessageOptions, "workspace" | "roles">): void;
  /** Lets a role or a person view a channel, or keeps them from it. The role @everyone has the id `guildId`. */
  setViewing(channel: string, who: { role: string } | { user: string }, mayView: boolean): void;
  /** Takes View Channels from @everyone, in the server's own settings. */
  closeServer(): void;
  archiveThread(id: string): void;
  /** Ends every file URL issued so far. A message that is fetched again has new ones. */
  expireFiles(): void;
  /** A person starts a thread from a message. Returns the thread's id. */
  createThread(from: Sent | ObservedMessage): string;
  /** Ends every interaction token issued so far, as Discord does after 15 minutes. */
  expireInteractions(): void;
}

function setViewing(guild: Guild, ...[channelId, who, mayView]: Parameters<FakeDiscord["setViewing"]>): void {
  const channel = guild.openTextChannel(channelId);
  const [id, type] = "role" in who ? [who.role, OVERWRITE.Role] : [who.user, OVERWRITE.Member];
  const view = String(PERMISSION.ViewChannel);
  const others = channel.permission_overwrites?.filter((each) => each.id !== id) ?? [];
  channel.permission_overwrites = [...others, { id, type, allow: mayView ? view : "0", deny: mayView ? "0" : view }];
}

/** A Discord server in memory. `origin` is the base URL under which its `fetch` is reached. */
export async function createFakeDiscord({ origin }: { origin: string }): Promise<FakeDiscord> {
  const guild = new Guild(origin);
  const gateway = new FakeGateway(guild);
  guild.onEvent = (name, data) => gateway.dispatch(name, data);
  const network = createNetwork();
  const webhooks = await createDiscordWebhooks(guild);
  guild.publicKey = webhooks.publicKey;
  const apiUrl = `${origin}/api/v10`;
  const { botUserId, botRoleId, teamRoleId, userId, channelId, dmChannelId } = guild;
  return {
    name: "discord",
    env: {
      DISCORD_BOT_TOKEN: guild.token,
      DISCORD_PUBLIC_KEY: webhooks.publicKey,
      DISCORD_APPLICATION_ID: botUserId,
      DISCORD_API_URL: apiUrl,
      DISCORD_GATEWAY: "false",
    },
    gateway,
    guildId: guild.id,
    botUserId,
    botRoleId,
    teamRoleId,
    userId,
    channelId,
    dmChannelId,
    forumChannelId: guild.forumChannelId,
    fetch: createDiscordApi(guild, gateway, network, apiUrl),
    ...createDiscordPeople(guild, webhooks),
    ...guild.transcript.observers(),
    // A whisper in a DM is not ephemeral.
    whispers: (user) =>
      guild.transcript.entries
        .filter(({ visibleTo, hidden, fromBot }) => visibleTo === user && !hidden && fromBot)
        .map(({ text }) => text),
    sign: webhooks.sign,
    echo: (message) => webhooks.forward(message.channel, message.raw),
    calls: network.calls,
    disturb: network.disturb,
    join: (user, { workspace = guild.id, roles } = {}) => guild.join(workspace, user, roles),
    setChannel(id, { name, isPrivate }) {
      const channel = guild.openTextChannel(id);
      channel.name = name ?? channel.name;
      if (isPrivate !== undefined) setViewing(guild, id, { role: channel.guild_id ?? guild.id }, !isPrivate);
    },
    setViewing: (...args) => setViewing(guild, ...args),
    closeServer() {
      guild.everyoneMayView = false;
    },
    archiveThread: (id) => void guild.archived.add(id),
    expireFiles: () => guild.cdn.expire(),
    expireInteractions() {
      for (const interaction of guild.interactions.values()) interaction.expiresAt = 0;
    },
  };
}
