import * as z from "zod";
import type { Platform } from "../config/platforms.ts";
import type { GatewayState } from "../store/console/views.ts";
import type { Coordinator } from "../store/coordinator.ts";
import { readJson } from "../support/parse.ts";

export const KEEP_MS = 7 * 24 * 3_600_000;
/** Each beat is a Redis command, which some plans count. */
export const BEAT_MS = 60_000;
/** Allows for one lost beat, and for a change of listeners. */
const SILENT_AFTER_MS = 2.5 * BEAT_MS;
const SILENT =
  "Its listener has stopped or cannot connect, so messages from the socket are not arriving. Check that the bot is running, and see its log.";

const report = z.object({ at: z.number(), problems: z.array(z.string()) });

export const listenerKey = (platform: Platform, what: string) => `listener:${platform.name}:${what}`;

/** It never rejects, as the next beat makes up for a lost one. */
export const reportGateway = (coordinator: Coordinator, platform: Platform, problems: string[]): Promise<void> =>
  coordinator
    .write(listenerKey(platform, "report"), JSON.stringify({ at: Date.now(), problems }), KEEP_MS)
    .catch(() => {});

/** What the listener last reported, whichever instance runs it. */
export async function gatewayState(coordinator: Coordinator, platform: Platform): Promise<GatewayState> {
  const stored = await coordinator.read(listenerKey(platform, "report")).catch(() => null);
  const last = report.safeParse(readJson(stored ?? "")).data;
  if (!last) return { status: stored === null ? "unknown" : "unreported", problems: [] };
  const { at: aliveAt, problems } = last;
  if (Date.now() - aliveAt <= SILENT_AFTER_MS)
    return { status: problems.length ? "faulty" : "live", problems, aliveAt };
  const silence = `The ${platform.label} gateway has been silent since ${new Date(aliveAt).toISOString()}. ${SILENT}`;
  return { status: "silent", problems: [silence, ...problems], aliveAt };
}
