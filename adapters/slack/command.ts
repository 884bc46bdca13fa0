import * as z from "zod";
import type { Message } from "../../lib/contract/message.ts";
import { loose } from "../../lib/support/fields.ts";
import { readable, slackId, wordless } from "./content.ts";
import { isDirect, type SlackPlace } from "./place.ts";

export const slashCommand = z.object({
  team_id: slackId,
  enterprise_id: loose(slackId),
  is_enterprise_install: z.coerce.string().optional(),
  channel_id: slackId,
  channel_name: z.string().optional(),
  user_id: slackId,
  user_name: z.string().optional(),
  text: z.string().default(""),
  trigger_id: z.string().min(1).max(200),
  response_url: z.url({ protocol: /^https?$/ }),
});

export function normaliseCommand(command: z.infer<typeof slashCommand>): Message<SlackPlace> {
  const { channel_id: channel, user_id: userId, enterprise_id: enterprise } = command;
  const isDM = isDirect(channel);
  const workspaceId = (command.is_enterprise_install === "true" && enterprise) || command.team_id;
  return {
    ...wordless(command.trigger_id, undefined, userId),
    isTimedHere: true,
    author: { userId, name: command.user_name },
    text: readable(command.text),
    kind: isDM ? "dm" : "mention",
    workspaceId,
    channelId: channel,
    threadId: isDM ? channel : `${channel}:commands:${userId}`,
    isDM,
    inThread: false,
    place: { workspaceId, channel, secret: command.response_url },
  };
}
