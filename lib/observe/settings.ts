import * as z from "zod";
import type { BotParts } from "../config/bot.ts";
import type { Target } from "../contract/adapter.ts";
import { ConfigError } from "../contract/errors.ts";
import { flag } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";

const MINUTES = "must be a whole number from 1 to 1440";

const variables = z.object({
  CONSOLE_SHOW_DMS: flag.default(false),
  ALERT_CHANNEL: z
    .string()
    .regex(
      /^[\w-]+(:[^\s:#]+){1,2}$/,
      "must be adapter:channelId or adapter:workspaceId:channelId, such as slack:C0123456789",
    )
    .optional(),
  ALERT_EVERY_MINUTES: z.coerce.number({ error: MINUTES }).int(MINUTES).min(1, MINUTES).max(1440, MINUTES).default(15),
});

export interface AlertSettings {
  adapter: string;
  target: Target;
  everyMinutes: number;
}

export function readSettings({ environment, channels, log }: BotParts): { showsDMs: boolean; alerts?: AlertSettings } {
  const values = parseConfig(variables, environment.env);
  const { CONSOLE_SHOW_DMS: showsDMs, ALERT_CHANNEL: where, ALERT_EVERY_MINUTES: everyMinutes } = values;
  if (!where) return { showsDMs };
  const [adapter = "", ...ids] = where.split(":");
  if (channels.get(adapter)?.adapter.address) {
    const [channelId = "", workspaceId] = ids.reverse();
    return { showsDMs, alerts: { adapter, target: { workspaceId, channelId }, everyMinutes } };
  }
  const problem = channels.has(adapter)
    ? `ALERT_CHANNEL: the adapter "${adapter}" cannot post unasked. Name a channel of another.`
    : `ALERT_CHANNEL: no adapter called "${adapter}" is on. An adapter is on when its credentials are set.`;
  // A developer's copy of production's variables often lacks the credentials.
  if (!environment.isDevelopment) throw new ConfigError(problem);
  log.warn(problem);
  return { showsDMs };
}
