import type { Instructions, SystemModelMessage } from "ai";
import { joinLines } from "../support/text.ts";
import { HOW_TO_READ } from "./tags.ts";

export interface Setting {
  botName: string;
  /** Left out when the agent is not to be told where it is. */
  place: { platform: string; channelId: string; isDM: boolean } | undefined;
  /** Instructions that operators have added, for the bot and for the channel. */
  added?: string | undefined;
}

/** It holds no date, which would be wrong for half the world and end the cache at midnight. Messages bear the time. */
function briefing({ botName, place }: Setting): string {
  const kind = place?.isDM ? "a direct message" : "a channel that others can read";
  return joinLines([
    `Your name is ${botName}.`,
    place && `You are on ${place.platform}, in ${kind} (id ${place.channelId}).`,
    HOW_TO_READ,
  ]);
}

/** An agent's instructions, followed by what the bot must tell every agent, unless they hold that already. */
export function systemMessages(instructions: Instructions, setting: Setting): SystemModelMessage[] {
  const all: SystemModelMessage[] =
    typeof instructions === "string" ? [{ role: "system", content: instructions }] : [instructions].flat();
  if (all.some(({ content }) => content.includes(HOW_TO_READ))) return all;
  const last = all.at(-1) ?? { role: "system", content: "" };
  const content = [last.content, ...(setting.added ? [setting.added] : []), briefing(setting)].join("\n\n");
  return [...all.slice(0, -1), { ...last, content }];
}
