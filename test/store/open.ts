import { createStore } from "../../lib/store/store.ts";
import { sharedStores } from "../support/stores.ts";

const ENDING = { status: "answered", answer: "Answer", hideQuestion: false, shownIds: [] };

/** A store with one conversation. */
export async function open(history = { maxMessages: 20 }) {
  const { db } = await sharedStores();
  const id = crypto.randomUUID();
  const store = await createStore(db, id, history);
  const accept = (position, { kind = "dm", userId = "U1", stopsTurn = false, ...more } = {}) => {
    const message = {
      id: `${position}`,
      position: `${position}`,
      kind,
      text: `m${position}`,
      author: { userId },
      place: { secret: "token" },
      ...more,
    };
    const where = { workspaceId: "W", channelId: "C", threadId: "C", isDM: true };
    const arrival = {
      key: `${id}/${position}`,
      adapter: "any",
      conversationId: id,
      laneId: id,
      audience: id,
      resourceId: "r",
      alone: false,
      onlyIfFollowed: kind === "subscribed",
      follows: true,
      stopsTurn,
    };
    return store.accept({ ...arrival, message: { ...message, ...where } }, crypto.randomUUID());
  };
  const finish = (claim) => store.finish(claim, ENDING, crypto.randomUUID());
  return { db, id, store, accept, finish };
}
