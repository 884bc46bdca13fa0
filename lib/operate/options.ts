import * as z from "zod";

export interface ObserveOptions {
  alerts?: {
    /** `adapter:channelId`, or `adapter:workspaceId:channelId`. Default: `ALERT_CHANNEL`. */
    channel?: string;
    /** The least time between two alerts of one kind. Default: `ALERT_EVERY_MINUTES`, or 15. */
    everyMinutes?: number;
  };
}

const MINUTES = "must be a whole number from 1 to 1440";

export const alertChannel = z
  .string()
  .regex(
    /^[\w-]+(:[^\s:#]+){1,2}$/,
    "must be adapter:channelId or adapter:workspaceId:channelId, such as slack:C0123456789",
  )
  .optional();

export const alertMinutes = z.number({ error: MINUTES }).int(MINUTES).min(1, MINUTES).max(1440, MINUTES);

export const observeShape = {
  alerts: z.strictObject({ channel: alertChannel, everyMinutes: alertMinutes.optional() }).optional(),
};
