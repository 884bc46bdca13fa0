import type { Bot } from "../config/bot.ts";
import type { Host } from "../contract/host.ts";
import type { Author } from "../contract/message.ts";
import type { Claim } from "../store/records.ts";
import { momentOf, storeOf } from "./make.ts";
import { nextAfter } from "./when.ts";

/**
 * The time is the database's, which also decided that this occurrence is due, so no instance's clock matters.
 * Counting from now leaves out the occurrences that were missed meanwhile.
 */
async function queueNext(bot: Bot, { turn, conversation, messages }: Claim, scheduleId: string): Promise<void> {
  // Its `sentAt` is when it was due.
  const { cron, timeZone = "UTC", sentAt } = messages[0];
  const at = cron ? nextAfter(cron, timeZone, Math.max(sentAt, turn.startedAt + turn.ageMs)) : undefined;
  const next = at ? momentOf(bot.channels.get(conversation.adapter), at) : undefined;
  await storeOf(bot).advance(scheduleId, sentAt, next);
}

/** Its maker may have lost a role since. When in doubt they have none. */
async function makerToday(bot: Bot, { conversation, messages: [{ author, workspaceId }] }: Claim): Promise<Author> {
  const adapter = bot.channels.get(conversation.adapter)?.adapter;
  if (!author.roles || !adapter?.directory?.memberships) return author;
  const [found] = await adapter.directory
    .memberships(author.userId, { among: [workspaceId] })
    .catch((error: unknown) => {
      bot.log.warn("The roles of a schedule's maker could not be read", { error });
      return [];
    });
  return { ...author, roles: found?.roles ?? [] };
}

async function judge(bot: Bot, { turn }: Claim, scheduleId: string, host: Host): Promise<void> {
  const status = await storeOf(bot).judge(scheduleId, turn.reference);
  if (!status) return;
  bot.log.warn("A schedule was stopped", { scheduleId, status, reference: turn.reference });
  const text = `Schedule ${scheduleId} was stopped, as it ended ${status} again and again. (Reference: ${turn.reference})`;
  bot.observer.alert(status === "undeliverable" ? status : "failed", text, host);
}

/** Wraps each attempt at a proactive message's turn. The next occurrence is queued first, so no ending can lose it. */
export async function runProactive<T>(bot: Bot, claim: Claim, host: Host, run: (claim: Claim) => Promise<T>) {
  const question = claim.messages[0];
  const scheduleId = question.proactive?.scheduleId;
  if (scheduleId) await queueNext(bot, claim, scheduleId);
  const author = scheduleId && question.proactive?.post === undefined ? await makerToday(bot, claim) : question.author;
  // Unlike a question, it is not too old after an outage, nor meant by a `stop`, nor part of an exchange between bots.
  const result = await run({
    ...claim,
    conversation: { ...claim.conversation, botTurns: 0 },
    messages: [
      { ...question, author, sentAt: claim.turn.startedAt, isCancelled: !scheduleId && Boolean(question.isCancelled) },
    ],
  });
  if (scheduleId && question.cron) host.waitUntil(judge(bot, claim, scheduleId, host));
  return result;
}
