import type { Platform } from "../config/platforms.ts";
import type { Author, Message } from "../contract/message.ts";
import type { Fenced } from "./records.ts";

type Where = Pick<Message, "workspaceId">;

/** The key of a conversation, a lane or an audience, which is kept apart by bot, adapter and workspace. */
export const keyOf = ({ botId, name }: Platform, { workspaceId }: Where, id: string): string =>
  `${botId}/${name}/${workspaceId}/${id}`;

/** Never the event's id: platforms send one message again under new ones. */
export const messageKey = (platform: Platform, message: Pick<Message, "workspaceId" | "channelId" | "id">): string =>
  keyOf(platform, message, `${message.channelId}/${message.id}`);

export const threadIdOf = ({ name }: Platform, { threadId }: Message): string => `${name}:${threadId}`;

/** A person, as the owner of facts and schedules. */
export const personKey = ({ name }: Platform, { userId }: Author): string => `${name}:${userId}`;

export const laneKey = ({ laneId, fence }: Fenced): string => `${laneId}#${fence}`;
