import type { Claim } from "../store/records.ts";

/** A rerun's message has an id of its own, or it would be a duplicate. Its turn sees the original in its place. */
export function asOriginal(claim: Claim): Claim {
  const { redo, ...question } = claim.messages[0];
  // An edit is no answer to what the agent has asked since.
  if (question.asksAgain && !redo) return { ...claim, openRequests: [] };
  if (redo?.action !== "rerun") return claim;
  const [, ...others] = claim.messages;
  const isCopy = (id: string | null | undefined) => id && (redo.ids.includes(id) || id.startsWith(redoId(redo.of, "")));
  return {
    ...claim,
    messages: [{ ...question, id: redo.ids.at(-1) ?? question.id }, ...others],
    history: claim.history.filter(({ id }) => !isCopy(id)),
    // Old words are no answer to what the agent has asked since.
    openRequests: [],
  };
}

export const redoId = (of: string, number: number | ""): string => `redo-${of}-${number}`;
