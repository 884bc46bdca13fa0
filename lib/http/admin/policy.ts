import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Bot } from "../../bot.ts";
import { matches } from "../../config/tool-rules.ts";
import { prefixOf } from "../../policy/limits.ts";
import { topAccounts } from "../../store/budgets.ts";
import { ALL_TURNS, readPauses, setPaused, TOOL } from "../../store/pauses.ts";
import type { AdminApp, AdminEnv } from "./route.ts";

const TOOL_NAME = /^[\w.:*-]{1,128}$/;
const ACCOUNTS_LISTED = 50;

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

  app.get("/budgets", async (c) => {
    const { id, stores, policy } = c.env.bot;
    const limits = policy.limits.map(async (limit) => {
      const prefix = prefixOf(id, limit);
      const accounts = (await topAccounts(stores.db, prefix, ACCOUNTS_LISTED)).map(({ key, endsAt, ...amounts }) => ({
        subject: key.slice(prefix.length),
        ...amounts,
        resetsAt: endsAt.getTime(),
      }));
      return { ...limit, accounts };
    });
    return c.json({ limits: await Promise.all(limits) });
  });
}
