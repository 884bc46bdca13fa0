import * as z from "zod";
import { zoneName } from "../config/schedules.ts";
import type { Host } from "../contract/host.ts";
import type { Author } from "../contract/message.ts";
import { type Proactive, ScheduleRefusal } from "../contract/schedules.ts";
import { digest } from "../support/crypto.ts";
import { hideJobTokens } from "../support/job-address.ts";
import { explainIssues } from "../support/parse.ts";
import { wellFormed } from "../support/text.ts";
import { arm } from "./arm.ts";
import { addressOf, addSchedule, type Outgoing, outgoingArrival, type ScheduleParts } from "./make.ts";
import { readWhen } from "./when.ts";

/** As a bot it approves nothing, and does not count as one more person in a thread. */
const OPERATOR: Author = { userId: "operator", name: "Operator", isBot: true };
const POST_ID_PREFIX = "post-";

const MAX_TEXT_CHARS = 40_000;
const MAX_SCHEDULES = 10_000;

const name = z.string("must be a string").min(1).max(200);
const words = z
  .string()
  .max(MAX_TEXT_CHARS)
  .transform(wellFormed)
  .transform(hideJobTokens)
  .pipe(z.string().regex(/\S/, "must not be blank"));
const postInput = z.strictObject({
  adapter: name,
  workspaceId: name.optional(),
  channelId: name,
  threadId: name.optional(),
  text: words.optional(),
  prompt: words.optional(),
  agent: name.optional(),
  idempotencyKey: name.optional(),
});
const scheduleInput = postInput.extend({ when: name, timeZone: zoneName.optional() });

function checked<T>(schema: z.ZodType<T>, input: unknown): T {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  throw new ScheduleRefusal(explainIssues(error.issues, "The input").join("\n"));
}

async function outgoingOf(parts: ScheduleParts, input: z.infer<typeof postInput>): Promise<Outgoing> {
  const { adapter, workspaceId, channelId, threadId, prompt, agent } = input;
  const text = input.text ?? prompt;
  const platform = parts.platforms.get(adapter);
  if (!platform) throw new ScheduleRefusal(`adapter: must be one of ${[...parts.platforms.keys()].join(", ")}.`);
  if (!text || (input.text && prompt)) throw new ScheduleRefusal("Give either text or prompt.");
  if (agent && !prompt) throw new ScheduleRefusal("agent: only a prompt is answered by an agent.");
  if (agent && !parts.agents.has(agent)) {
    throw new ScheduleRefusal(`agent: must be one of ${[...parts.agents.keys()].join(", ")}.`);
  }
  // The `id` of a handler's or a tool's thread begins with its adapter's name.
  const thread = threadId?.startsWith(`${adapter}:`) ? threadId.slice(adapter.length + 1) : threadId;
  const address = await addressOf(platform, { workspaceId, channelId, threadId: thread });
  return { platform, address, author: OPERATOR, text, task: prompt ? { prompt, agent } : undefined };
}

const shortDigest = async (value: unknown) => (await digest(value)).slice(0, 32);

const keyInUse = () => new ScheduleRefusal("That idempotency key was used for something else.", 409);

export function proactiveOf(parts: ScheduleParts, host: Host): Proactive {
  return {
    async post(given) {
      const { idempotencyKey = crypto.randomUUID(), ...input } = checked(postInput, given);
      const id = POST_ID_PREFIX + (await shortDigest(idempotencyKey));
      const arrival = await outgoingArrival(parts, await outgoingOf(parts, input), id);
      const marks = {
        attempt: crypto.randomUUID(),
        fingerprint: await shortDigest([input.threadId, input.text, input.prompt]),
      };
      const stored = await parts.store.queuePost({ ...arrival, message: { ...arrival.message, ...marks } });
      if (stored.fingerprint && stored.fingerprint !== marks.fingerprint) throw keyInUse();
      await arm(parts.coordinator, host, stored.conversationId);
      return { id, isRepeat: stored.attempt !== marks.attempt };
    },

    async schedule(given) {
      const { idempotencyKey = crypto.randomUUID(), when, timeZone, ...input } = checked(scheduleInput, given);
      const timing = readWhen(when, timeZone ?? parts.settings.timeZone, Date.now(), 1);
      const outgoing = await outgoingOf(parts, input);
      const maker = { owner: OPERATOR.userId, most: MAX_SCHEDULES, key: await shortDigest(idempotencyKey) };
      const { schedule, conversationId, isRepeat } = await addSchedule(parts, outgoing, timing, maker);
      if (schedule.text !== outgoing.text || schedule.cron !== timing.cron) throw keyInUse();
      if (schedule.adapter !== input.adapter) throw keyInUse();
      await arm(parts.coordinator, host, conversationId);
      return { ...schedule, isRepeat };
    },

    unschedule: async (id) => Number.isSafeInteger(id) && parts.store.cancel(id),
  };
}
