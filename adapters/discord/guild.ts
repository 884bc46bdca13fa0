// What a server's channels and members are now. Nothing here is cached, as it decides who may read what.
import type { APIOverwrite } from "discord-api-types/v10";
import type { Channel, Person } from "../../lib/contract/directory.ts";
import { unlessRefused } from "../../lib/contract/errors.ts";
import type { Author, Message } from "../../lib/contract/message.ts";
import { authorOf, isSnowflake } from "./content.ts";
import { CHANNEL, NO_GUILD, OVERWRITE, PERMISSION } from "./protocol.ts";
import type { Reader } from "./read.ts";

const READING = PERMISSION.ViewChannel | PERMISSION.ReadMessageHistory;

/** The role @everyone has its server's id. */
function isOpen(guild: string, everyone: bigint, overwrites: APIOverwrite[], asker: Author): boolean {
  if (everyone & PERMISSION.Administrator) return true;
  const allowed = BigInt(overwrites.find(({ id }) => id === guild)?.allow ?? 0);
  // Where the asker's roles are not known, they may have any.
  const bindsAsker = ({ id, type }: APIOverwrite) =>
    id === guild || (type === OVERWRITE.Role ? (asker.roles?.includes(id) ?? true) : id === asker.userId);
  const isDenied = overwrites.some((overwrite) => BigInt(overwrite.deny) & READING && bindsAsker(overwrite));
  return !isDenied && Boolean((everyone | allowed) & PERMISSION.ViewChannel);
}

export async function channels({ api }: Reader, { workspaceId: guild, author }: Message): Promise<Channel[]> {
  if (guild === NO_GUILD) return [];
  const [all, roles] = await Promise.all([
    api("GET /guilds/:guild/channels", { guild }),
    api("GET /guilds/:guild/roles", { guild }),
  ]);
  const everyone = BigInt(roles.find(({ id }) => id === guild)?.permissions ?? 0);
  return all
    .filter(({ type }) => type !== CHANNEL.GuildCategory)
    .map(({ id, name, nsfw, permission_overwrites: overwrites }) => ({
      id,
      name: name ?? "",
      // Not every member may open an age-restricted channel.
      isPublic: !nsfw && overwrites !== undefined && isOpen(guild, everyone, overwrites, author),
    }));
}

export async function people(
  { api, directory }: Reader,
  { workspaceId: guild }: Message,
  wanted: string,
  limit: number,
) {
  const byId =
    isSnowflake(wanted) &&
    (await api("GET /guilds/:guild/members/:user", { guild, user: wanted }).catch(unlessRefused));
  const [members, roles] = await Promise.all([
    byId ? [byId] : api("GET /guilds/:guild/members/search", { guild }, { query: wanted.slice(0, 100), limit }),
    directory.roles(guild),
  ]);
  return members.map(
    ({ user, nick, roles: held }): Person => ({
      userId: user.id,
      name: authorOf({ ...user, global_name: user.global_name ?? undefined }, { nick: nick ?? undefined }).name,
      handle: user.username,
      roles: roles.filter(({ id }) => held.includes(id)).map(({ name }) => name),
      isBot: user.bot || undefined,
    }),
  );
}
