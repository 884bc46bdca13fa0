import type { Platform } from "../config/platforms.ts";
import type { Rating } from "../contract/rating.ts";
import type { Policy } from "../policy/index.ts";
import type { Database } from "../store/postgres/index.ts";
import { storeRating } from "../store/ratings.ts";
import { createStories, type Stories, type TurnRow } from "../store/stories.ts";
import { sleep } from "../support/time.ts";

/** A turn records its messages and its agent up to 1.5 s after it has shown them. */
const [LOOK_AGAIN_MS, MORE_LOOKS] = [400, 4];

const isUnrecorded = (turn: TurnRow | undefined) => !turn || (turn.status === "running" && !turn.agent);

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
  const stories = createStories(db, platform.botId);
  let turn = await turnOf(stories, platform, rating);
  for (let looks = 0; looks < MORE_LOOKS && !rating.isWithdrawn && isUnrecorded(turn); looks++) {
    await sleep(LOOK_AGAIN_MS);
    turn = await turnOf(stories, platform, rating);
  }
  if (turn?.adapter !== platform.name || !isAnswer(turn)) return false;
  const { author, isDM, isWithdrawn } = rating;
  const visit = { workspaceId: rating.workspaceId, channelId: turn.channelId, isDM, author };
  if (!isWithdrawn && (author.isBot || (await policy.access(platform).judge(visit)).refusal)) return false;
  await storeRating(db, turn, rating);
  return true;
}
