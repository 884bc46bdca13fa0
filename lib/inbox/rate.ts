import type { Platform } from "../config/platforms.ts";
import type { Rating } from "../contract/rating.ts";
import type { Policy } from "../policy/index.ts";
import type { Database } from "../store/postgres/index.ts";
import { storeRating } from "../store/ratings.ts";
import { createStories, type Stories, type TurnRow } from "../store/stories.ts";

export interface RateParts {
  db: Database;
  policy: Pick<Policy, "access">;
}

/** A resend stands for the turn that wrote the answer. */
async function turnOf(stories: Stories, { name }: Platform, { of, channelId }: Rating) {
  const shown = await ("reference" in of
    ? stories.turn([of.reference]).then((turn) => (turn?.channelId === channelId ? turn : undefined))
    : stories.turnShowing(name, channelId, of.messageId));
  const original = shown?.questions[0]?.redo?.answerOf;
  return original ? stories.turn([original]) : shown;
}

/** As opposed to a reason, a reminder, or the reply to a word such as `help`. */
function isAnswer({ status, agent, answer, questions }: TurnRow): boolean {
  if (status === "refused" || (status === "failed" && !agent)) return false;
  return Boolean(agent || answer || status === "running") && questions[0]?.proactive?.post === undefined;
}

/** Stores a rating. Returns false if it is of no answer, or from someone who may not use the bot there. */
export async function rate({ db, policy }: RateParts, platform: Platform, rating: Rating): Promise<boolean> {
  const turn = await turnOf(createStories(db, platform.botId), platform, rating);
  if (turn?.adapter !== platform.name || !isAnswer(turn)) return false;
  const { author, isDM, isWithdrawn } = rating;
  const visit = { workspaceId: rating.workspaceId, channelId: turn.channelId, isDM, author };
  if (!isWithdrawn && (author.isBot || (await policy.access(platform).judge(visit)).refusal)) return false;
  await storeRating(db, turn, rating);
  return true;
}
