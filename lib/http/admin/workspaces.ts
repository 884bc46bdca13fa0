import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import { PlatformError } from "../../contract/errors.ts";
import { rotateKeys } from "../../operate/keys.ts";
import { createVault } from "../../store/vault.ts";
import { readKeyring } from "../../support/keyring.ts";
import { readJson } from "../../support/parse.ts";
import type { AdminApp, AdminEnv } from "./route.ts";

const DAY_MS = 86_400_000;

const invitation = z.strictObject({ adapter: z.string().optional(), days: z.number().positive().max(90).default(7) });

const refusal = (status: 400 | 404 | 409 | 502, message: string) => new HTTPException(status, { message });

const installable = ({ env }: Context<AdminEnv>) =>
  [...env.bot.platforms.values()].flatMap(({ name, adapter: { account } }) =>
    account?.installations ? { name, installations: account.installations } : [],
  );

export function workspaceRoutes(app: AdminApp): void {
  app.get("/workspaces", async (c) => {
    const lists = installable(c).map(async ({ name, installations }) =>
      (await installations.list()).map((each) => ({ adapter: name, ...each })),
    );
    return c.json({ workspaces: (await Promise.all(lists)).flat() });
  });

  app.post("/workspaces/invites", async (c) => {
    const body = invitation.safeParse(readJson((await c.req.text()) || "{}")).data;
    if (!body) throw refusal(400, "The body may hold only adapter, and days as a number above 0 and up to 90.");
    const platform = installable(c).find(({ name }) => name === (body.adapter ?? name));
    if (!platform) throw refusal(409, "No such adapter can be installed. See docs/workspaces.md for its variables.");
    const ttlMs = Math.ceil(body.days * DAY_MS);
    return c.json({ url: await platform.installations.invite(ttlMs), expiresAt: Date.now() + ttlMs }, 201);
  });

  app.delete("/workspaces/:id", async (c) => {
    const id = c.req.param("id");
    for (const { installations } of /^[\w-]{1,64}$/.test(id) ? installable(c) : []) {
      const isRemoved = await installations.remove(id).catch((error: unknown) => {
        throw error instanceof PlatformError ? refusal(502, `The app is still installed. ${error.message}.`) : error;
      });
      if (isRemoved) return c.json({ removed: id });
    }
    throw refusal(404, "No workspace with this id has installed the bot.");
  });

  app.post("/keys/rotate", async (c) => {
    const { bot } = c.env;
    const { env } = bot.environment;
    if (!env.ENCRYPTION_KEY) throw refusal(409, "ENCRYPTION_KEY is not set.");
    return c.json(await rotateKeys(createVault(bot.db, bot.id), readKeyring(env)));
  });
}
