import type {
  ClickOptions,
  CommandOptions,
  FakePlatform,
  MessageOptions,
  ObservedMessage,
  ReactOptions,
  Sent,
} from "../platform/types.ts";
import { OTHER_USER_IDS } from "../platform/types.ts";
import { messagesIn, type Seen, summarise } from "./seen.ts";

export interface Within {
  /** Any earlier result from the conversation that is meant. Default: the one that was acted in last. */
  in?: Seen;
}

export interface OnMessage extends Within {
  /** One of an earlier result's messages, as it stood then. */
  message?: ObservedMessage | undefined;
}

/** What people do on one platform. Each action resolves when the bot has no turn running or due. */
export interface TestPlatform<Fake extends FakePlatform = FakePlatform> {
  /** Who acts unless `user` names another. */
  userId: string;
  /** A second person. */
  otherUserId: string;
  mention(text: string, options?: MessageOptions): Promise<Seen>;
  dm(text: string, options?: MessageOptions): Promise<Seen>;
  /** Posts in a channel without a mention. */
  say(text: string, options?: MessageOptions): Promise<Seen>;
  command(text: string, options?: CommandOptions): Promise<Seen>;
  /** This and the next two act as whoever began the conversation, unless `user` names another. */
  reply(text: string, options?: MessageOptions & Within): Promise<Seen>;
  /** Presses the first button, or picks the first option of a select, with that label. */
  click(label: string, options?: ClickOptions & OnMessage): Promise<Seen>;
  /** Reacts to the conversation's last message. */
  react(emoji: string, options?: ReactOptions & OnMessage): Promise<Seen>;
  /** Delivers anything else that a person did on `fake`, such as an edit, a deletion, a shortcut or a forum post. */
  send(sent: Sent, options?: { user?: string }): Promise<Seen>;
  /** All that the bot has shown to this person alone. */
  whispers(userId?: string): string[];
  /** The simulated platform, for its API calls and faults. */
  fake: Fake;
}

interface Conversation {
  opening: Sent | ObservedMessage;
  opener: string;
  isDM: boolean;
  rooms: Set<string>;
}

const quoted = (labels: string[]) => labels.map((label) => JSON.stringify(label)).join(", ");

function withButton(messages: ObservedMessage[], label: string): ObservedMessage {
  const message = messages.find(({ buttons }) => buttons.includes(label));
  if (message) return message;
  const { buttons, text } = summarise(messages, []);
  const others = buttons.length ? `The buttons are ${quoted(buttons)}.` : "There are no buttons at all.";
  throw new Error(`There is no button ${quoted([label])}. ${others} The bot's last words: ${quoted([text])}`);
}

export interface Stage<Fake extends FakePlatform = FakePlatform> {
  people: TestPlatform<Fake>;
  /** Returns what makes the conversation that was acted in last the latest again, and looks at it. */
  bookmark(): () => Seen;
  /** Makes the thread under a post of the bot's the latest conversation. */
  enter(post: ObservedMessage): void;
}

/** `play` sends an action's webhooks, and waits for what comes of them. */
export function createStage<Fake extends FakePlatform>(fake: Fake, play: (sent: Sent) => Promise<void>): Stage<Fake> {
  const conversations = new WeakMap<Seen, Conversation>();
  let latest: Conversation | undefined;

  async function act(conversation: Conversation, user: string, sent: Sent): Promise<Seen> {
    latest = conversation;
    const earlierWhispers = fake.whispers(user).length;
    await play(sent);
    return look(conversation, fake.whispers(user).slice(earlierWhispers));
  }

  function look(conversation: Conversation, whispers: string[] = []): Seen {
    const seen = summarise(messagesIn(fake, conversation.rooms), whispers);
    conversations.set(seen, conversation);
    return seen;
  }

  const begin =
    (how: "mention" | "dm" | "say" | "command") =>
    async (text: string, options: CommandOptions = {}) => {
      const opening = fake[how](text, options);
      const opener = options.user ?? fake.userId;
      return act({ opening, opener, isDM: how === "dm", rooms: new Set([opening.room]) }, opener, opening);
    };

  function resume(options: Within & { user?: string }) {
    const conversation = options.in ? conversations.get(options.in) : latest;
    if (conversation) return { conversation, user: options.user ?? conversation.opener };
    if (options.in) throw new Error(`\`in\` must be the result of an action on this bot's ${fake.name}.`);
    throw new Error(`There is no conversation on ${fake.name} yet. Begin one with mention, dm, say or command.`);
  }

  const people: TestPlatform<Fake> = {
    fake,
    userId: fake.userId,
    otherUserId: OTHER_USER_IDS[fake.name],
    mention: begin("mention"),
    dm: begin("dm"),
    say: begin("say"),
    command: begin("command"),
    async reply(text, options = {}) {
      const { conversation, user } = resume(options);
      const { opening, isDM, rooms } = conversation;
      // Left without a user, another bot writes as itself.
      const as = options.bot ? options : { ...options, user };
      const sent = isDM ? fake.dm(text, { ...as, channel: opening.channel }) : fake.reply(opening, text, as);
      rooms.add(sent.room);
      return act(conversation, user, sent);
    },
    async click(label, options = {}) {
      const { conversation, user } = resume(options);
      const shown = options.message ? [options.message] : messagesIn(fake, conversation.rooms, true);
      const message = withButton(shown, label);
      return act(conversation, user, fake.click(message, label, { ...options, user }));
    },
    async react(emoji, options = {}) {
      const { conversation, user } = resume(options);
      const message = options.message ?? messagesIn(fake, conversation.rooms).at(-1);
      if (!message) throw new Error("The conversation has no message to react to.");
      return act(conversation, user, fake.react(message, emoji, { ...options, user }));
    },
    send: (sent, { user = fake.userId } = {}) =>
      act(
        { opening: sent, opener: user, isDM: sent.channel === fake.dmChannelId, rooms: new Set([sent.room]) },
        user,
        sent,
      ),
    whispers: (userId = fake.userId) => fake.whispers(userId),
  };
  return {
    people,
    bookmark() {
      const { conversation } = resume({});
      return () => {
        latest = conversation;
        return look(conversation);
      };
    },
    enter(post) {
      latest = { opening: post, opener: fake.userId, isDM: false, rooms: new Set([post.id]) };
    },
  };
}
