import type { ModelMessage } from "ai";

/** Anthropic caches a prompt only up to where it is marked. Other providers find what repeats themselves. */
function marked<Message extends ModelMessage>(message: Message): Message {
  const { anthropic, ...others } = message.providerOptions ?? {};
  return {
    ...message,
    providerOptions: { ...others, anthropic: { cacheControl: { type: "ephemeral" }, ...anthropic } },
  };
}

/** Marks the first so many messages, for each of `lengths`, as a beginning that later calls will repeat. */
export const withCacheMarks = <Message extends ModelMessage>(messages: Message[], ...lengths: number[]): Message[] =>
  messages.map((message, index) => (lengths.includes(index + 1) ? marked(message) : message));

/** Whether the agent's own code has marked any, in which case it alone decides what is cached. */
export const hasCacheMarks = (messages: ModelMessage[]): boolean =>
  messages.some(({ providerOptions, content }) =>
    [{ providerOptions }, ...(typeof content === "string" ? [] : content)].some(
      (each) => "providerOptions" in each && each.providerOptions?.anthropic?.cacheControl,
    ),
  );
