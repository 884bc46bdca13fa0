import type { Request, Run } from "../store/run.ts";
import type { Author } from "../contract/message.ts";
import type { Turn } from "./claim.ts";

/** Whether someone is one of these people, or has one of these roles. When in doubt they are not. */
export async function isAmong({ channel, question, log }: Turn, author: Author, ids: string[]): Promise<boolean> {
  if (ids.includes(author.userId) || author.roles?.some((role) => ids.includes(role))) return true;
  try {
    return (await channel.adapter.directory?.isInGroup?.(author, ids, question.workspaceId)) ?? false;
  } catch (error) {
    log.error("A person's groups could not be read", { error });
    return false;
  }
}

type Asked = Pick<Request, "kind" | "approvers">;

export async function maySettle(turn: Turn, { requester }: Run, { kind, approvers }: Asked, person: Author) {
  if (person.isBot) return false;
  const isRequester = person.userId === requester.userId;
  if (kind === "question") return isRequester || Boolean(requester.isBot);
  if (approvers) return isAmong(turn, person, approvers);
  return turn.channel.adapter.traits?.defaultApprovers === "managers" ? Boolean(person.isManager) : isRequester;
}

/** False where a request could only expire: in a DM, or when it is up to a requester that is a bot. */
export async function canBeSettled(turn: Turn, run: Run, asked: Asked): Promise<boolean> {
  const isUpToRequester =
    asked.kind === "approval" && !asked.approvers && turn.channel.adapter.traits?.defaultApprovers !== "managers";
  return turn.question.isDM || isUpToRequester ? maySettle(turn, run, asked, run.requester) : true;
}
