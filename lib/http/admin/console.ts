import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import type { Bot } from "../../bot.ts";
import { gatewayState } from "../../inbox/gateway-state.ts";
import { listeningPlatforms } from "../../inbox/listen.ts";
import { readOverview } from "../../store/console/overview.ts";
import { readFeedback } from "../../store/console/ratings.ts";
import { stepsOf, TIME_KEY } from "../../store/console/shared.ts";
import type { AdapterState, Setup, Status } from "../../store/console/views.ts";
import { readWorkload } from "../../store/console/workload.ts";
import { TURN_STATUSES } from "../../store/timeline.ts";
import { ownToolNames } from "./policy.ts";
import {
  type AdminApp,
  type AdminEnv,
  describedActions,
  viewerOf,
  visibleRatings,
  visibleRequests,
  visibleTurns,
} from "./route.ts";

const INPUT_CHARS = 4000;
const PREVIEW_CHARS = 300;

export const text = z.string().regex(/^[^\0]{1,500}$/, "must be up to 500 characters");
export const limit = z.coerce.number().int().min(1).max(200).default(50);
export const keyLike = (pattern: RegExp) =>
  z.string().regex(pattern, "must be the `next` of an earlier page").optional();

const turnsQuery = z.object({
  limit,
  before: keyLike(/^\d{1,15}$/),
  status: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(z.enum(TURN_STATUSES, `must be among ${TURN_STATUSES.join(", ")}`)))
    .optional(),
  adapter: text.optional(),
  conversation: text.optional(),
  references: z
    .string()
    .regex(/^\w{1,40}(,\w{1,40}){0,49}$/, "must be up to 50 references, with commas between them")
    .optional(),
  open: z.stringbool("must be true or false").optional(),
});
const auditQuery = z.object({ limit, before: keyLike(TIME_KEY) });
const overviewQuery = z.object({
  range: z.enum(["day", "week", "month"], "must be day, week or month").default("day"),
  utcOffset: z.coerce.number().int().min(-12).max(14).default(0),
});
const ratingScope = {
  agent: text.optional(),
  adapter: text.optional(),
  workspace: text.optional(),
  channel: text.optional(),
  dms: z.stringbool("must be true or false").optional(),
};
const feedbackQuery = overviewQuery.extend(ratingScope);
const ratingsQuery = auditQuery.extend({
  ...ratingScope,
  verdict: z.enum(["good", "bad"], "must be good or bad").optional(),
  reference: text.optional(),
});

function ratingFilterOf(c: Context<AdminEnv>) {
  const { verdict, workspace, channel, dms, ...rest } = queryOf(c, ratingsQuery);
  return { ...rest, workspaceId: workspace, channelId: channel, isDM: dms, isGood: verdict && verdict === "good" };
}

export function queryOf<Query>(c: Context<AdminEnv>, schema: z.ZodType<Query>): Query {
  const result = schema.safeParse(c.req.query());
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}.`);
  throw new HTTPException(400, { message: [...new Set(faults)].join(" ") });
}

const botOf = (c: Context<AdminEnv>) => c.env.bot;

function adaptersOf(bot: Bot): Promise<AdapterState[]> {
  const listening = listeningPlatforms(bot.platforms);
  return Promise.all(
    [...bot.platforms.values()].map(async (platform) => ({
      name: platform.name,
      gateway: listening.includes(platform) ? await gatewayState(bot.coordinator, platform) : undefined,
    })),
  );
}

function setupOf(bot: Bot): Setup {
  const { id, userName, privacy, platforms } = bot;
  return {
    bot: id,
    name: userName,
    showsDMs: privacy.showsDMs,
    adapters: [...platforms.keys()],
    tools: ownToolNames(bot),
    models: [...bot.models.byName.keys()],
  };
}

export function consoleRoutes(app: AdminApp): void {
  app.get("/console/setup", (c) => c.json(setupOf(botOf(c))));

  app.get("/console/overview", async (c) => {
    const { range, utcOffset } = queryOf(c, overviewQuery);
    return c.json(await readOverview(viewerOf(botOf(c)), range, utcOffset));
  });

  app.get("/console/turns", async (c) => {
    const { status, conversation, open, ...rest } = queryOf(c, turnsQuery);
    return c.json(
      await visibleTurns(botOf(c), { ...rest, statuses: status, conversationId: conversation, isOpen: open }),
    );
  });

  app.get("/console/feedback", async (c) => {
    const { range, utcOffset, workspace, channel, dms, ...rest } = queryOf(c, feedbackQuery);
    const scope = { ...rest, workspaceId: workspace, channelId: channel, isDM: dms };
    return c.json(await readFeedback(viewerOf(botOf(c)), stepsOf(range, utcOffset), scope));
  });
  app.get("/console/ratings", async (c) =>
    c.json(await visibleRatings(botOf(c), { ...ratingFilterOf(c), textChars: PREVIEW_CHARS })),
  );
  app.get("/console/ratings/export", async (c) =>
    (await import("./console-export.ts")).exportRatings(botOf(c), ratingFilterOf(c)),
  );

  const requests = (isOpen: boolean) => async (c: Context<AdminEnv>) =>
    c.json(await visibleRequests(botOf(c), { ...queryOf(c, auditQuery), isOpen, inputChars: INPUT_CHARS }));
  app.get("/console/approvals", requests(true));
  app.get("/console/decisions", requests(false));
  app.get("/console/actions", async (c) => c.json(await describedActions(botOf(c), queryOf(c, auditQuery))));

  app.get("/console/decisions/export", async (c) => (await import("./console-export.ts")).exportDecisions(botOf(c)));
  app.get("/console/actions/export", async (c) => (await import("./console-export.ts")).exportActions(botOf(c)));

  app.get("/console/status", async (c) => {
    const [workload, adapters] = await Promise.all([readWorkload(viewerOf(botOf(c))), adaptersOf(botOf(c))]);
    return c.json({ ...workload, adapters } satisfies Status);
  });
}
