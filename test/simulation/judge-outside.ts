import { JOB_TOKEN } from "./model.ts";
import { EVENT_POST } from "./outside.ts";
import type { Conversation, Seen } from "./stage.ts";

const ENDS = /Its result has come|Timed out|Withdrawn/;

/** What holds for jobs and events, beyond what holds for every question. `cards` are those of its jobs and approvals. */
export function judgeOutside({ acts, kind }: Conversation, seen: Seen[], cards, { builds, generations }) {
  const problems: string[] = [];
  const outside: string[] = [];
  if (seen.some(({ text }) => JOB_TOKEN.test(text))) problems.push("leaked: a job's address is shown");
  if (seen.some(({ text }) => text.includes("Waiting for"))) problems.push("stuck: a card still waits for its job");

  const read = new Set([...generations.values()].flatMap(({ reports }) => reports));
  for (const { order, taken } of builds.filter((build) => acts.some(({ tag }) => tag === build.order))) {
    const end = ENDS.exec(cards.find(({ covers }) => covers.at(-1) === order)?.text)?.[0] ?? "No card";
    const results = new Set([
      ...taken.map((number) => `report ${number} on ${order}`),
      ...[...read].filter((each) => each.endsWith(order)),
    ]);
    if (taken.length > 1 || results.size > 1) problems.push(`repeated: the job of ${order} took two results`);
    if (taken.length && end === "Timed out")
      problems.push(`lost: the result for ${order} was taken, and its job timed out`);
    outside.push(`a job: ${end.toLowerCase()}`);
  }

  const posts = seen.filter(({ text }) => text.includes(EVENT_POST)).length;
  if (posts > 1) problems.push(`repeated: an event has ${posts} posts`);
  if (kind === "event") outside.push(`an event: ${posts ? "posted" : "not posted"}`);
  return { problems, outside };
}
