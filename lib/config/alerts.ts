import * as z from "zod";
import type { Adapter } from "../contract/adapter.ts";
import type { Target } from "../contract/directory.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Log } from "../contract/host.ts";
import { parseConfig } from "../support/parse.ts";
import type { Environment } from "./environment.ts";

export interface AlertOptions {
  alerts?: {
    /** `adapter:channelId`, or `adapter:workspaceId:channelId`. Default: `ALERT_CHANNEL`. */
    channel?: string;
    /** The least time between two alerts of one kind. Default: `ALERT_EVERY_MINUTES`, or 15. */
    everyMinutes?: number;
  };
}

const MINUTES = "must be a whole number from 1 to 1440";

const alertChannel = z
  .string()
  .regex(
    /^[\w-]+(:[^\s:#]+){1,2}$/,
    "must be adapter:channelId or adapter:workspaceId:channelId, such as slack:C0123456789",
  )
  .optional();

const alertMinutes = z.number({ error: MINUTES }).int(MINUTES).min(1, MINUTES).max(1440, MINUTES);

export const alertShape = {
  alerts: z.strictObject({ channel: alertChannel, everyMinutes: alertMinutes.optional() }).optional(),
};

const variables = z.object({
  ALERT_CHANNEL: alertChannel,
  ALERT_EVERY_MINUTES: z.preprocess(Number, alertMinutes).default(15),
});

export interface AlertSettings {
  adapter: string;
  target: Target;
  everyMinutes: number;
}

/** Nothing, where no alerts are to be sent. */
export function readAlerts(
  options: AlertOptions,
  environment: Environment,
  platforms: Map<string, { adapter: Adapter }>,
  log: Log,
): AlertSettings | undefined {
  const values = parseConfig(variables, environment.env);
  const { channel: where = values.ALERT_CHANNEL, everyMinutes = values.ALERT_EVERY_MINUTES } = options.alerts ?? {};
  const setting = options.alerts?.channel ? "alerts.channel" : "ALERT_CHANNEL";
  if (!where) return undefined;
  const [adapter = "", ...ids] = where.split(":");
  if (platforms.get(adapter)?.adapter.directory?.address) {
    const [channelId = "", workspaceId] = ids.reverse();
    return { adapter, target: { workspaceId, channelId }, everyMinutes };
  }
  const problem = platforms.has(adapter)
    ? `${setting}: the adapter "${adapter}" cannot post unasked. Name a channel of another.`
    : `${setting}: no adapter called "${adapter}" is on. An adapter is on when its credentials are set.`;
  // A developer's copy of production's variables often lacks the credentials.
  if (!environment.isDevelopment) throw new ConfigError(problem);
  log.warn(problem);
  return undefined;
}
