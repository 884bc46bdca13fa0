import type { Host } from "../contract/host.ts";
import { withRolesOfToday } from "../policy/roles.ts";
import type { Claim } from "../store/records.ts";
import { momentOf, type ScheduleParts } from "./make.ts";
import { nextAfter } from "./when.ts";

/**
 * The time is the database's, which also decided that this occurrence is due, so no instance's clock matters.
 * Counting from now leaves out the occurrences that were missed meanwhile.
 */
async function queueNext(
  parts: ScheduleParts,
  { turn, conversation, messages }: Claim,
  scheduleId: string,
): Promise<void> {
  // Its `sentAt` is when it was due.
  const { cron, timeZone = "UTC", sentAt } = messages[0];
  const at = cron ? nextAfter(cron, timeZone, Math.max(sentAt, turn.startedAt + turn.ageMs)) : undefined;
  const next = at ? momentOf(parts.platforms.get(conversation.adapter), at) : undefined;
  await parts.store.advance(scheduleId, sentAt, next);
}

async function judge(parts: ScheduleParts, { turn }: Claim, scheduleId: string, host: Host): Promise<void> {
  const status = await parts.store.judge(scheduleId, turn.reference);
  if (!status) return;
  parts.log.warn("A schedule was stopped", { scheduleId, status, reference: turn.reference });
  const text = `Schedule ${scheduleId} was stopped, as it ended ${status} again and again. (Reference: ${turn.reference})`;
  parts.alerts.send(status === "undeliverable" ? status : "failed", text, host);
}

/** Wraps each attempt at a proactive message's turn. The next occurrence is queued first, so no ending can lose it. */
export async function runProactive<T>(
  parts: ScheduleParts,
  claim: Claim,
  host: Host,
  run: (claim: Claim) => Promise<T>,
) {
  const question = claim.messages[0];
  const scheduleId = question.proactive?.scheduleId;
  if (scheduleId) await queueNext(parts, claim, scheduleId);
  const author =
    scheduleId && question.proactive?.post === undefined
      ? await withRolesOfToday(
          parts.platforms.get(claim.conversation.adapter),
          question.author,
          question.workspaceId,
          parts.log,
        )
      : question.author;
  // Unlike a question, it is not too old after an outage, nor meant by a `stop`, nor part of an exchange between bots.
  const result = await run({
    ...claim,
    conversation: { ...claim.conversation, botTurns: 0 },
    messages: [
      { ...question, author, sentAt: claim.turn.startedAt, isCancelled: !scheduleId && Boolean(question.isCancelled) },
    ],
  });
  if (scheduleId && question.cron) host.waitUntil(judge(parts, claim, scheduleId, host));
  return result;
}
