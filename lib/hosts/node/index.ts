import type { BotOptions } from "../../config/options.ts";
import { type BotHandler, type HandlerOptions, handlerFor } from "../handler.ts";
import { withProjectKnowledge } from "./knowledge.ts";
import { pageFiles } from "./pages.ts";
import { nodeSurroundings } from "./process.ts";

export { loadKnowledge } from "./knowledge.ts";
export { migrateDatabase } from "./migrate.ts";
export { type BotServer, serve } from "./serve.ts";

/** The bot's routes for an existing Node server, on any Postgres and Redis or on embedded stores. */
export const createNodeHandler = (options: BotOptions, { env = process.env }: HandlerOptions = {}): BotHandler =>
  handlerFor(withProjectKnowledge(options), () => ({ ...nodeSurroundings(), env })).route("/", pageFiles) as BotHandler;
