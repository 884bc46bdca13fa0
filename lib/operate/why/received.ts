import type { Stories } from "../../store/stories.ts";
import { type Family, isUnanswered, repeatable } from "./family.ts";

/** What the person has of an answer to their question. */
export interface Received {
  sentence: string;
  /** The turn that has made up for a failure, or has sent a copy. One more must then be forced. */
  by?: string;
  /** The messages that show the start of an answer that broke off. */
  partIds?: string[];
}

const folded = (text: string) => text.trim().toLowerCase().replace(/\s+/g, " ");

export async function receivedOf(stories: Stories, family: Family): Promise<Received | undefined> {
  const { first, turns } = family;
  const answered = turns.findLast(({ status }) => status === "answered");
  if (answered) {
    const { reference: by, questions } = answered;
    if (questions[0]?.redo?.action === "resend")
      return { sentence: `The person has the whole answer, which turn ${by} sent again.`, by };
    const isAfterFailure = turns.some(({ status }) => status === "undeliverable");
    if (isAfterFailure) return { sentence: `The person has an answer from turn ${by}.`, by };
    return { sentence: "The person has the whole answer already." };
  }
  const asked = repeatable(family).at(-1);
  if (!turns.some(isUnanswered)) return undefined;

  const later = asked ? await stories.answeredSince(first, asked.author.userId) : [];
  const words = folded(asked?.bareText ?? asked?.text ?? "");
  const by = later.find(({ text }) => words && folded(text) === words)?.reference;
  if (by) return { sentence: `The person asked the same again, and turn ${by} answered that.`, by };

  const partIds = turns.findLast(({ partIds }) => partIds?.length)?.partIds;
  const next = later.find(({ conversationId }) => conversationId === first.conversationId);
  const sentences = [
    partIds &&
      `The person has the start of the answer, in ${partIds.length === 1 ? "one message" : `${partIds.length} messages`}.`,
    next && `The person has written there since, and turn ${next.reference} answered that.`,
  ].filter(Boolean);
  return sentences.length ? { sentence: sentences.join(" "), ...(partIds && { partIds }) } : undefined;
}
