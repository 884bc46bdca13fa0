import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { Refused } from "../../operate/settings/target.ts";
import { isSameSecret } from "../../support/crypto.ts";
import { audit } from "./audit.ts";
import { consoleRoutes } from "./console.ts";
import { dataRoutes } from "./data.ts";
import { nameRoutes } from "./names.ts";
import { policyRoutes } from "./policy.ts";
import type { AdminEnv } from "./route.ts";
import { runRoutes } from "./runs.ts";
import { scheduleRoutes } from "./schedules.ts";
import { settingsRoutes } from "./settings.ts";
import { storyRoutes } from "./story.ts";
import { workspaceRoutes } from "./workspaces.ts";

export const admin = new Hono<AdminEnv>().basePath("/api/admin");

admin.use(async (c, next) => {
  const token = c.env.bot.environment.ADMIN_TOKEN;
  c.header("cache-control", "no-store");
  if (!token) return c.json({ error: "The operator's routes are off. Set ADMIN_TOKEN to turn them on." }, 404);
  if (isSameSecret(c.req.header("authorization") ?? "", `Bearer ${token}`)) return next();
  return c.json({ error: "Send ADMIN_TOKEN as the bearer token." }, 401, { "www-authenticate": "Bearer" });
});
admin.use(audit);

for (const addRoutes of [
  storyRoutes,
  runRoutes,
  consoleRoutes,
  policyRoutes,
  scheduleRoutes,
  dataRoutes,
  workspaceRoutes,
  settingsRoutes,
  nameRoutes,
]) {
  addRoutes(admin);
}

admin.all("*", async (c) => {
  for (const { adapter } of c.env.bot.platforms.values()) {
    const response = adapter.routes?.operator?.(c.req.raw);
    if (response) return response.then((given) => c.newResponse(given.body, given));
  }
  return c.json({ error: "There is no such route." }, 404);
});
admin.onError((error, c) => {
  if (error instanceof HTTPException || error instanceof Refused) return c.json({ error: error.message }, error.status);
  throw error;
});
