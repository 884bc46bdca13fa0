import type { Hono } from "hono";
import type { Bot } from "../../bot.ts";
import type { Host } from "../../contract/host.ts";
import { listActions, listRequests } from "../../store/console/audit.ts";
import { listRatings, type RatingFilter } from "../../store/console/ratings.ts";
import type { Paging, Viewer } from "../../store/console/shared.ts";
import { listTurns, type TurnFilter } from "../../store/console/turns.ts";
import { inWords } from "./action-words.ts";

export interface AdminEnv {
  Bindings: { bot: Bot; host: Host };
}

/** Routes under `/api/admin`. The token has been checked, and an `HTTPException` becomes `{ error }`. */
export type AdminApp = Hono<AdminEnv>;

// The console's lists that hold people's words. The store knows a DM, but not a group DM, so routes read them here.

export const viewerOf = (bot: Bot): Viewer => ({ db: bot.stores.db, bot: bot.id, showsDMs: bot.privacy.showsDMs });

export async function visibleTurns(bot: Bot, filter: TurnFilter) {
  const { rows, next } = await listTurns(viewerOf(bot), filter);
  return { rows: await bot.privacy.veil(rows, (row) => ({ ...row, text: null })), next };
}

export async function visibleRequests(bot: Bot, filter: Parameters<typeof listRequests>[1]) {
  const { rows, next } = await listRequests(viewerOf(bot), filter);
  return {
    rows: await bot.privacy.veil(rows, (row) => ({ ...row, input: null, answer: null, isInputCut: false })),
    next,
  };
}

export async function visibleRatings(bot: Bot, filter: RatingFilter) {
  const { rows, next } = await listRatings(viewerOf(bot), filter);
  return {
    rows: await bot.privacy.veil(rows, (row) => ({ ...row, comment: null, question: null, answer: null })),
    next,
  };
}

export async function describedActions(bot: Bot, paging: Paging) {
  const { rows, next } = await listActions(viewerOf(bot), paging);
  return { rows: rows.map((row) => ({ ...row, action: inWords(row) })), next };
}
