import type { Hono } from "hono";
import type { Host } from "../../contract/host.ts";
import type { Runtime } from "../../runtime.ts";

export interface AdminEnv {
  Bindings: { runtime: Runtime; host: Host };
}

/** Routes under `/api/admin`. The token has been checked, and an `HTTPException` becomes `{ error }`. */
export type AdminApp = Hono<AdminEnv>;
