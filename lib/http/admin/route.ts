import type { Hono } from "hono";
import type { Bot } from "../../bot.ts";
import type { Host } from "../../contract/host.ts";

export interface AdminEnv {
  Bindings: { bot: Bot; host: Host };
}

/** Routes under `/api/admin`. The token has been checked, and an `HTTPException` becomes `{ error }`. */
export type AdminApp = Hono<AdminEnv>;
