import type { ToolSet } from "ai";
import * as z from "zod";
import type { Bot, BotParts } from "../config/bot.ts";
import type { Host } from "../contract/host.ts";
import type { Claim } from "../store/records.ts";
import { flag } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";
import { decide } from "../turn/outcome.ts";
import type { Turn } from "../turn/claim.ts";
import { type Proactive, ScheduleRefusal } from "../contract/schedules.ts";
import { zoneName } from "../config/schedules.ts";
import { scheduleTool } from "../tools/schedule.ts";

const TOOLS = { schedule: scheduleTool };

const variables = z.object({ SCHEDULE_TOOL: flag.optional(), TIME_ZONE: zoneName.optional() });

export interface Schedules {
  settings: { timeZone: string | undefined; maxPerPerson: number; minIntervalMinutes: number };
  toolsFor(turn: Turn): ToolSet | undefined;
  /** Decides the turn of a message that has `proactive.post`. */
  post(turn: Turn): void;
  /** Every attempt at a turn passes through this. */
  around<T>(bot: Bot, claim: Claim, host: Host, run: (claim: Claim) => Promise<T>): Promise<T>;
  /** What handlers and tools may do through `ctx.bot`. */
  proactiveFor(turn: Turn, wakeIn: Host["wakeIn"]): Proactive;
}

/** Also in a later turn of its run, which a click began. */
const isUnasked = ({ question, journal }: Turn) =>
  Boolean(question.proactive) || /^(schedule|post)-/.test(journal.state.run?.asked.id ?? "");

function post(turn: Turn): void {
  const { proactive, author, isDM } = turn.question;
  const text = proactive?.post ?? "";
  const isReminder = proactive?.scheduleId && !author.isBot && !isDM;
  turn.delivery.set("post", { text, ping: isReminder ? { user: author.userId } : undefined }, true);
  decide(turn, { status: "answered", answer: text, hideQuestion: true });
}

function proactiveFor(turn: Turn, wakeIn: Host["wakeIn"]): Proactive {
  async function open(couldLoop: boolean) {
    if (couldLoop && isUnasked(turn)) throw new ScheduleRefusal("A run that nobody asked for cannot start another.");
    return (await import("./proactive.ts")).proactiveOf(turn.bot, wakeIn);
  }
  return {
    post: async (input) => (await open(Boolean(input?.prompt))).post(input),
    schedule: async (input) => (await open(true)).schedule(input),
    unschedule: async (id) => (await open(false)).unschedule(id),
  };
}

export function createSchedules({ options, environment }: BotParts): Schedules {
  const { SCHEDULE_TOOL, TIME_ZONE } = parseConfig(variables, environment.env);
  const {
    tool = SCHEDULE_TOOL,
    timeZone = TIME_ZONE,
    maxPerPerson = 10,
    minIntervalMinutes = 15,
  } = options.schedules ?? {};
  return {
    settings: { timeZone, maxPerPerson, minIntervalMinutes },
    toolsFor(turn) {
      const { isBot } = turn.journal.state.run?.requester ?? turn.question.author;
      return (tool ?? turn.bot.hasMemoryTools) && !isBot && !isUnasked(turn) ? TOOLS : undefined;
    },
    post,
    proactiveFor,
    around: (bot, claim, host, run) =>
      claim.messages[0].proactive
        ? import("./occurrence.ts").then(({ runProactive }) => runProactive(bot, claim, host, run))
        : run(claim),
  };
}
