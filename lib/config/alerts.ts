import * as z from "zod";
import type { BotParts } from "./bot.ts";
import type { Target } from "../contract/directory.ts";
import { ConfigError } from "../contract/errors.ts";
import { flag } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";
import { alertChannel, alertMinutes } from "../operate/options.ts";

const variables = z.object({
  CONSOLE_SHOW_DMS: flag.default(false),
  ALERT_CHANNEL: alertChannel,
  ALERT_EVERY_MINUTES: z.preprocess(Number, alertMinutes).default(15),
});

export interface AlertSettings {
  adapter: string;
  target: Target;
  everyMinutes: number;
}

export function readSettings({
  environment,
  options,
  channels,
  log,
}: Pick<BotParts, "environment" | "options" | "channels" | "log">): {
  showsDMs: boolean;
  alerts?: AlertSettings;
} {
  const values = parseConfig(variables, environment.env);
  const showsDMs = values.CONSOLE_SHOW_DMS;
  const { channel: where = values.ALERT_CHANNEL, everyMinutes = values.ALERT_EVERY_MINUTES } = options.alerts ?? {};
  const setting = options.alerts?.channel ? "alerts.channel" : "ALERT_CHANNEL";
  if (!where) return { showsDMs };
  const [adapter = "", ...ids] = where.split(":");
  if (channels.get(adapter)?.adapter.directory?.address) {
    const [channelId = "", workspaceId] = ids.reverse();
    return { showsDMs, alerts: { adapter, target: { workspaceId, channelId }, everyMinutes } };
  }
  const problem = channels.has(adapter)
    ? `${setting}: the adapter "${adapter}" cannot post unasked. Name a channel of another.`
    : `${setting}: no adapter called "${adapter}" is on. An adapter is on when its credentials are set.`;
  // A developer's copy of production's variables often lacks the credentials.
  if (!environment.isDevelopment) throw new ConfigError(problem);
  log.warn(problem);
  return { showsDMs };
}
