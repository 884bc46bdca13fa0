import type { Context } from "hono";
import type { Bot } from "../config/bot.ts";

export const noSuchPage = (c: Context) => c.text("404 Not Found", 404);

/** Answers `/` where the bot has the whole site. The redirect is temporary, as web chat may be turned off. */
export const leadToChat = (c: Context, { channels }: Bot) =>
  [...channels.values()].some(({ adapter }) => adapter.routes?.admit) ? c.redirect("/chat") : noSuchPage(c);
