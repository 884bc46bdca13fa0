import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Bot } from "../../bot.ts";
import { matches } from "../../config/tool-rules.ts";
import { readBudgets } from "../../operate/settings/budgets.ts";
import { ALL_TURNS, readPauses, setPaused, TOOL } from "../../store/pauses.ts";
import type { AdminApp, AdminEnv } from "./route.ts";

const TOOL_NAME = /^[\w.:*-]{1,128}$/;

export const ownToolNames = ({ agents }: Bot): string[] => [
  ...new Set([...agents.values()].flatMap((agent) => Object.keys(agent.tools ?? {}))),
];

/** A misspelt name pauses nothing. It is no error, as the tools of MCP servers are not known beforehand. */
function doubtAbout(bot: Bot, pattern: string): string | undefined {
  const own = ownToolNames(bot);
  if (own.some((name) => matches(pattern, name))) return undefined;
  return `${pattern} matches none of the agents' own tools (${own.join(", ") || "they have none"}). Unless it is a built-in tool or an MCP server's, nothing is paused by it.`;
}

async function pauses(c: Context<AdminEnv>, change?: string, warning?: string) {
  const { id, stores } = c.env.bot;
  if (change) await setPaused(stores.db, id, change, c.req.method === "PUT");
  return c.json({ ...(await readPauses(stores.db, id)), warning });
}

export function policyRoutes(app: AdminApp): void {
  app.get("/pauses", (c) => pauses(c));
  app.on(["PUT", "DELETE"], "/pauses/turns", (c) => pauses(c, ALL_TURNS));
  app.on(["PUT", "DELETE"], "/pauses/tools/:name", (c) => {
    const name = c.req.param("name");
    if (TOOL_NAME.test(name))
      return pauses(c, TOOL + name, c.req.method === "PUT" ? doubtAbout(c.env.bot, name) : undefined);
    throw new HTTPException(400, {
      message: "A tool's name has up to 128 letters, digits and _ . : -, and * matches anything.",
    });
  });

  app.get("/budgets", async (c) => c.json({ limits: await readBudgets(c.env.bot) }));
}
