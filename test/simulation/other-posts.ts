import { markFor, markIn, withMark } from "../../lib/support/mark.ts";
import { elsewhere } from "../support/elsewhere.ts";

const LABEL = "from elsewhere";

/** Posts that someone else makes with the bot's token, and what the bot could know of whose a message is. */
export function createOtherPosts(run, fake) {
  const { random, note } = run;
  const posts = new Map();
  const storeCalls: string[] = [];
  /** Streams that were open when the bot looked, each with whether it always was the only one. */
  const seenOpen = new Map<string, boolean>();

  const wasTakenOver = () => run.takeovers > 0;

  async function post(conversation, sent): Promise<void> {
    const other = elsewhere(fake, sent);
    const opening = fake.botMessages(sent).at(-1)?.text.slice(0, 200) ?? "";
    const text = `${random.pick(["", opening])} ${LABEL} ${posts.size}`.trim();
    const mayStream = other.stream && conversation.kind === "thread";
    const kind = random.pick(["post", "post", "post of another turn", mayStream ? "stream" : "post"]);
    const write = kind === "stream" ? other.stream : other.post;
    const id = await write(kind === "post of another turn" ? withMark(text, markFor("another")) : text);
    if (!id) return;
    posts.set(id, { kind, text });
    note(`a ${kind} ${LABEL} in the ${conversation.kind} (${id})`);
  }

  /** Returns what to call if the bot gets to hear what the look showed. */
  function look(sent): () => void {
    const ids = fake.botMessages(sent).map(({ id }) => id);
    const open = fake.botMessages(sent).flatMap(({ id, streaming }) => (streaming ? id : []));
    return () => {
      const isAlone = open.length === 1 && ids.every((id) => !seenOpen.has(id));
      for (const id of open) if (!seenOpen.has(id) || open.length > 1) seenOpen.set(id, isAlone);
    };
  }

  /** Slack alone has messages that carry no mark. */
  function isUnproven({ id, raw }): boolean {
    if (fake.name !== "slack" || !wasTakenOver() || raw.metadata || markIn(raw.text ?? "")) return false;
    return !seenOpen.get(id) && !storeCalls.some((input) => input.includes(id));
  }

  function judge() {
    const shown = new Map(fake.messages().map((message) => [message.id, message]));
    const touched = [...posts].filter(([id, { text }]) => {
      const message = shown.get(id);
      return !message || message.raw.metadata || message.versions.some((version) => version !== text);
    });
    const isExcused = ([id, { kind }]) => kind === "stream" && wasTakenOver() && seenOpen.has(id);
    return {
      problems: touched
        .filter((each) => !isExcused(each))
        .map(([id, { kind }]) => `touched: a ${kind} ${LABEL} (${id}) was changed or deleted`),
      limits: touched.filter(isExcused).map(() => "another's open stream was taken for a dead owner's"),
    };
  }

  return {
    post,
    look,
    /** Where Slack lists no state, the bot must probe a stream, which may have ended since the look. */
    onExpiry() {
      for (const id of seenOpen.keys()) seenOpen.set(id, false);
    },
    onStored: (input: string) => void storeCalls.push(input),
    isOther: ({ text }) => text.includes(LABEL),
    isUnproven,
    judge,
  };
}
