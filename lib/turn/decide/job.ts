import { withRolesOfToday } from "../../policy/roles.ts";
import { REASONS } from "../../reply/notices.ts";
import type { Jobs } from "../../schedules/jobs.ts";
import type { Run } from "../../store/run.ts";
import { untilStored } from "../../support/time.ts";
import type { Turn } from "../claim.ts";
import { endingEarly, type Outcome } from "../outcome.ts";
import { type Found, settle, withdraw } from "./requests.ts";
import { check, type ScreenParts, uncheckedReason } from "./screen.ts";

export type JobParts = ScreenParts & { jobs: Pick<Jobs, "store"> };

/** Takes a job's result or its time-out into its run, if the person who asked may still use the bot here. */
export async function endJob(parts: JobParts, turn: Turn, found: Found): Promise<{ run: Run } | { outcome: Outcome }> {
  const { platform, claim, question, signal, log } = turn;
  const { run, request } = found;
  run.requester = await withRolesOfToday(platform, run.requester, question.workspaceId, log);
  const failure = await check(parts, turn);
  const reason = failure ? uncheckedReason(failure) : question.standing?.refusal;
  if (reason) {
    await withdraw(turn, found);
    const text = REASONS[failure ? "unchecked" : "noAccess"](parts.settings.userName, claim.turn.reference);
    return { outcome: endingEarly(turn, { text }, { status: "refused", reason, hideQuestion: true }) };
  }
  const read = () => parts.jobs.store.result(run.id, request.id);
  const answer = await untilStored("A job's result could not be read", read, signal, log);
  return { run: await settle(turn, found, { status: answer === undefined ? "expired" : "answered", answer }) };
}
