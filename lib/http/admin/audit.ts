import type { MiddlewareHandler } from "hono";
import { sha256 } from "hono/utils/crypto";
import { tryDecodeURIComponent } from "hono/utils/url";
import { noteAdminAction } from "../../store/console/audit.ts";
import { clip, wellFormed } from "../../support/text.ts";
import type { AdminEnv } from "./route.ts";

const MAX_PATH_CHARS = 300;
const DIGEST_CHARS = 12;

const digestOf = async (person: string) => (await sha256(tryDecodeURIComponent(person)))?.slice(0, DIGEST_CHARS) ?? "";

/** Records each change that an operator asks for, and each export. No body is kept. */
export const audit: MiddlewareHandler<AdminEnv> = async (c, next) => {
  const { method } = c.req;
  const [, area, ...rest] = c.req.path.split("/").slice(2);
  const isPersonal = area === "people";
  await next();
  if (["GET", "HEAD"].includes(method) && !isPersonal && rest.at(-1) !== "export") return;
  // The record of an erasure must not be what is left of the person.
  if (isPersonal) rest[0] = await digestOf(rest[0] ?? "");
  if (area === "settings" && rest[0] === "people") rest.push(await digestOf(rest.splice(1).join("/")));
  const path = clip(wellFormed(["", area, ...rest].join("/")), MAX_PATH_CHARS);
  const action = { method, path, status: c.res.status };
  const bot = c.env.bot;
  bot.log.info("An operator called a route", action);
  await noteAdminAction(bot.stores.db, { bot: bot.id, ...action }).catch((error: unknown) =>
    bot.log.error("An operator's action was not recorded", { ...action, error }),
  );
};
