import type { Context } from "hono";
import * as z from "zod";
import type { Bot } from "../../bot.ts";
import { namesOf } from "../../operate/names.ts";
import { asItHolds, changeSettings, undoChange } from "../../operate/settings/change.ts";
import { agentsFor, limitNamesFor } from "../../operate/settings/check.ts";
import { assertPossible, Refused, readTarget, type Target } from "../../operate/settings/target.ts";
import { BOT_TARGET, type Choices, differencesOf } from "../../store/setting-records.ts";
import { settingsStore } from "../../store/settings.ts";
import { keyLike, limit, queryOf, text } from "./console.ts";
import type { AdminApp, AdminEnv } from "./route.ts";

const TARGETS = [`/settings/${BOT_TARGET}`, "/settings/channels/:subject{.+}", "/settings/people/:subject{.+}"];

const changesQuery = z.object({ limit, before: keyLike(/^\d{1,15}$/), target: text.optional() });
const targetQuery = z.object({ workspace: text.optional() });

const storeOf = ({ env: { bot } }: Context<AdminEnv>) => settingsStore(bot.db, bot.id);

/** `looksUp` asks the platform about a channel. One whose id repeats in each workspace is always looked up if it names none. */
async function targetOf(c: Context<AdminEnv>, looksUp: boolean): Promise<Target & { warning?: string }> {
  const { bot } = c.env;
  const [area, subject] = [c.req.path.split("/")[4], c.req.param("subject")];
  const target = readTarget(bot.platforms, subject ? `${area}/${subject}` : BOT_TARGET);
  assertPossible(bot.platforms, target);
  const lacksWorkspace = bot.platforms.get(target.adapter)?.adapter.traits?.hasWorkspaceChannels && !target.workspaceId;
  if (target.kind !== "channel" || !(looksUp || lacksWorkspace)) return target;

  const workspaceId = target.workspaceId ?? queryOf(c, targetQuery).workspace;
  const found = await namesOf(bot).channel({ ...target, workspaceId });
  if (found && found.channelId !== target.id)
    throw new Refused(400, `${subject} is a thread, which follows its channel: ${found.target}.`);
  if (found) return { ...target, name: found.target, workspaceId: found.workspaceId };
  if (lacksWorkspace)
    throw new Refused(400, `Name the channel with its workspace, as ${target.adapter}:WORKSPACE/${target.id}.`);
  const warning = `The bot finds no channel ${subject}. Check the id, and that the bot is in it.`;
  return { ...target, workspaceId, ...(found === undefined && { warning }) };
}

function choicesOf({ agents, models, policy, platforms }: Bot, target: Target): Choices {
  const autoRespond = platforms.get(target.adapter)?.autoRespond.includes(target.id) ?? false;
  return {
    agents: agentsFor(agents, target).map((key) => ({ key, name: agents.get(key)?.name ?? key })),
    models: [...models.byName.keys()],
    limits: policy.limits.map(({ setting: _, ...configured }) => configured),
    autoRespond: target.answersAll ? undefined : autoRespond,
    limitNames: limitNamesFor(target),
  };
}

async function bodyOf(c: Context<AdminEnv>) {
  const body: unknown = await c.req.json().catch(() => undefined);
  if (!body || typeof body !== "object" || Array.isArray(body))
    throw new Refused(400, 'The body must be a JSON object, such as { "instructions": "Answer in French." }.');
  const tag = c.req.header("if-match")?.replace(/^W\/|"/g, "");
  const { version = tag && Number(tag), ...given } = body as Record<string, unknown>;
  if (version === undefined || Number.isSafeInteger(version)) return { given, version: version as number | undefined };
  throw new Refused(400, "version must be the number that came with these settings.");
}

export function settingsRoutes(app: AdminApp): void {
  app.get("/settings", async (c) => {
    const entries = (await storeOf(c).list()).map(asItHolds);
    return c.json({ entries: entries.filter(({ settings }) => Object.keys(settings).length) });
  });

  app.get("/settings/changes", async (c) => {
    const { rows, next } = await storeOf(c).changes(queryOf(c, changesQuery));
    return c.json({
      rows: rows.map(({ before, after, ...row }) => ({ ...row, differences: differencesOf(before, after) })),
      next,
    });
  });

  app.post("/settings/changes/:id{\\d{1,15}}/undo", async (c) =>
    c.json(await undoChange(c.env.bot, Number(c.req.param("id")))),
  );

  app.on("GET", TARGETS, async (c) => {
    const target = await targetOf(c, false);
    const entry = asItHolds(await storeOf(c).read(target.name));
    return c.json({ ...entry, choices: choicesOf(c.env.bot, target) }, 200, { etag: `"${entry.version}"` });
  });

  app.on("PUT", TARGETS, async (c) => {
    const { given, version } = await bodyOf(c);
    const target = await targetOf(c, true);
    const changed = await changeSettings(c.env.bot, target, given, version);
    return c.json({ ...changed, warning: changed.warning ?? target.warning }, 200, { etag: `"${changed.version}"` });
  });
}
