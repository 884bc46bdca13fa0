import type { FakeDiscord } from "../discord/index.ts";
import {
  type FakePlatform,
  type MessageOptions,
  type ObservedFile,
  type ObservedMessage,
  OTHER_USER_IDS,
  type Sent,
} from "../platform/types.ts";
import { bodyOf } from "./cards.ts";
import { toEmoji, toPlatformText } from "./markup.ts";
import {
  COMMAND,
  commandPrompt,
  type Draft,
  MAX_TEXT_CHARS,
  type MessageView,
  type PaneView,
  type Person,
  type Place,
  type ThreadView,
  type Verdict,
} from "./protocol.ts";
import { Ratings } from "./ratings.ts";

export type Deliver = (webhook: Request) => Promise<Response>;

/** A draft that cannot be sent. The message is for the person who typed it. */
export class DraftError extends Error {}

interface Typed extends Pick<Draft, "text" | "title"> {
  sent: Sent;
  files: ObservedFile[];
}

const hasForum = (platform: FakePlatform): platform is FakeDiscord => "forumPost" in platform;

/** One side of the playground: it acts on a fake platform for the person, and says what that person would see. */
export class Pane {
  readonly #platform: FakePlatform;
  readonly #deliver: Deliver;
  readonly #onChange: () => void;
  readonly #typed = new Map<string, Typed>();
  /** A command leaves no message on the platform, but the person should see what they asked. */
  readonly #commands: { place: Place; message: MessageView }[] = [];
  readonly #problems = new Map<string, string>();
  readonly #echoed = new Set<string>();
  readonly #ratings: Ratings;

  constructor(platform: FakePlatform, deliver: Deliver, onChange: () => void) {
    this.#platform = platform;
    this.#ratings = new Ratings(platform, (person) => this.#idOf(person));
    this.#deliver = deliver;
    this.#onChange = onChange;
  }

  send(draft: Draft): void {
    const limit = MAX_TEXT_CHARS[this.#platform.name];
    if (draft.text.length > limit) throw new DraftError(`A message can have at most ${limit} characters here.`);
    const prompt = commandPrompt(draft.text);
    const files = (draft.files ?? []).map(({ base64, ...file }) => ({ ...file, data: Buffer.from(base64, "base64") }));
    const options = { user: this.#idOf(draft.place === "dm" ? "you" : draft.person), files };
    const sent = prompt === undefined ? this.#write(draft, options) : this.#runCommand(draft, prompt, options);
    this.#typed.set(sent.id, { sent, text: draft.text, title: draft.title, files });
    void this.#announce(sent.id, sent.webhooks(), sent);
  }

  /** You manage the Discord server, so that you may approve there as you may on Slack. Your teammate does not. */
  click(id: string, label: string, person: Person = "you"): void {
    const message = this.#find(id);
    if (!message?.buttons.includes(label)) throw new DraftError("That button is no longer here.");
    const sent = this.#platform.click(message, label, { user: this.#idOf(person), manager: person === "you" });
    void this.#announce(id, sent.webhooks(), sent);
  }

  rate(id: string, verdict: Verdict, person: Person = "you"): void {
    const message = this.#find(id);
    if (!message || !this.#ratings.viewOf(message).isRateable) throw new DraftError("That message cannot be rated.");
    for (const sent of this.#ratings.rate(message, verdict, person)) void this.#announce(id, sent.webhooks());
  }

  comment(id: string, text: string, person: Person = "you"): void {
    const sent = this.#ratings.comment(text, person);
    if (!sent) throw new DraftError("That form is no longer open.");
    void this.#announce(id, sent.webhooks());
  }

  file(id: string, index: number): ObservedFile | undefined {
    return (this.#typed.get(id) ?? this.#find(id))?.files[index];
  }

  /** Sends a message's webhooks again, as the platform would after a failure. */
  redeliver(id: string): void {
    const sent = this.#typed.get(id)?.sent;
    if (!sent) throw new DraftError("That message is no longer here.");
    void this.#announce(id, sent.webhooks({ retry: 1 }), sent);
  }

  /** Both platforms tell a bot about its own messages, which it has to ignore. */
  echoNewMessages(): void {
    for (const message of this.#platform.messages()) {
      if (!message.fromBot || message.ephemeral || this.#echoed.has(message.id)) continue;
      this.#echoed.add(message.id);
      void this.#announce(message.id, Promise.all([this.#platform.echo(message)]));
    }
  }

  view(): PaneView {
    // Discord's /ask repeats its question, which the pane shows as it was typed.
    const messages = this.#platform
      .messages()
      .filter(({ user, fromBot }) => fromBot || user !== this.#platform.botUserId);
    return {
      channel: this.#threadsIn("channel", messages),
      forum: this.#threadsIn("forum", messages),
      dm: this.#threadsIn("dm", messages),
    };
  }

  #find(id: string): ObservedMessage | undefined {
    return this.#platform.messages().find((message) => message.id === id);
  }

  #idOf(person: Person = "you"): string {
    return person === "you" ? this.#platform.userId : OTHER_USER_IDS[this.#platform.name];
  }

  #personOf(id: string | undefined): Person {
    return id === this.#idOf("teammate") ? "teammate" : "you";
  }

  /** A forum post is a thread with no message above it. A DM to your teammate is shown beside yours, or it would go unseen. */
  #isRootIn(place: Place, { id, channel, thread, ephemeral, visibleTo }: ObservedMessage): boolean {
    if (place === "forum") return id === channel;
    return !thread && (channel === this.#channelOf(place) || (place === "dm" && !ephemeral && visibleTo !== undefined));
  }

  #channelOf(place: Place): string {
    return place === "dm" ? this.#platform.dmChannelId : this.#platform.channelId;
  }

  #write({ place, thread, title, text: typed }: Draft, options: MessageOptions): Sent {
    const platform = this.#platform;
    const text = toPlatformText(platform, typed);
    if (thread !== undefined) {
      const root = platform.messages().find((each) => each.id === thread && this.#isRootIn(place, each));
      if (!root || root.ephemeral) throw new DraftError("That thread is no longer here.");
      return platform.reply(root, text, options);
    }
    if (place !== "forum") return place === "dm" ? platform.dm(text, options) : platform.say(text, options);
    if (!hasForum(platform)) throw new DraftError("Only Discord has a forum.");
    if (!title) throw new DraftError("Give the post a title.");
    return platform.forumPost(text, { ...options, title });
  }

  #runCommand({ place, thread, text }: Draft, prompt: string, options: MessageOptions): Sent {
    const platform = this.#platform;
    if (place === "forum") throw new DraftError(`Leave the forum to use ${COMMAND}.`);
    if (thread !== undefined) throw new DraftError(`Leave the thread to use ${COMMAND}.`);
    if (!prompt) throw new DraftError(`Write a question after ${COMMAND}.`);
    const isSlack = platform.name === "slack";
    if (isSlack && options.files?.length) throw new DraftError("Slack's commands take no files.");
    const sentAt = Date.now();
    const sent = platform.command(toPlatformText(platform, prompt), { ...options, channel: this.#channelOf(place) });
    const author = this.#personOf(options.user);
    const message = { id: sent.id, author, sentAt, markdown: text, streaming: false };
    this.#commands.push({ place, message: { ...message, visibleTo: isSlack ? author : undefined } });
    return sent;
  }

  async #announce(id: string, webhooks: Promise<Request[]>, sent?: Sent): Promise<void> {
    this.#problems.delete(id);
    this.#onChange();
    try {
      // Together, because Slack does not wait for one of a mention's two webhooks before it sends the other.
      for (const response of await Promise.all((await webhooks).map((webhook) => this.#deliver(webhook)))) {
        if (response.ok) await sent?.acknowledge(response);
        else this.#problems.set(id, `The bot did not accept the webhook (HTTP ${response.status}).`);
      }
    } catch (error) {
      this.#problems.set(id, `The webhook was not delivered: ${error instanceof Error ? error.message : error}`);
    }
    this.#onChange();
  }

  #threadsIn(place: Place, messages: ObservedMessage[]): ThreadView[] {
    const commands = this.#commands
      .filter((command) => command.place === place)
      .map(({ message }) => ({
        root: { ...message, files: this.#filesOf(message.id), problem: this.#problems.get(message.id) },
        replies: [],
        acceptsReplies: false,
      }));
    const threads = messages
      .filter((message) => this.#isRootIn(place, message))
      .map((root) => {
        const replies = messages
          .filter((message) => message.thread === root.id && message !== root)
          .map((reply) => this.#toView(reply));
        const acceptsReplies = !root.ephemeral && (place !== "dm" || replies.length > 0);
        return { root: this.#toView(root), replies, acceptsReplies, status: this.#statusAfter(root, messages) };
      });
    return [...commands, ...threads].sort((a, b) => a.root.sentAt - b.root.sentAt);
  }

  /** A DM has one indicator for all its messages, so it is shown under the one written to last. */
  #statusAfter(root: ObservedMessage, messages: ObservedMessage[]): string | undefined {
    const room = this.#typed.get(root.id)?.sent.room;
    if (!room || !this.#platform.isTyping(room)) return undefined;
    const latest = messages.findLast(({ id }) => this.#typed.get(id)?.sent.room === room);
    if ((latest?.thread ?? latest?.id) !== root.id) return undefined;
    return this.#platform.statuses(room).at(-1) ?? "is typing…";
  }

  #filesOf(id: string, files = this.#typed.get(id)?.files ?? []): MessageView["files"] {
    const folder = `/playground/files/${this.#platform.name}/${id}`;
    return files.map(({ name, data }, index) => ({ name, bytes: data.length, url: `${folder}/${index}` }));
  }

  #toView(message: ObservedMessage): MessageView {
    const { id, user, fromBot, sentAt, streaming, visibleTo, tasks, files, reactions } = message;
    const typed = this.#typed.get(id);
    return {
      id,
      author: fromBot ? "bot" : this.#personOf(user),
      sentAt,
      ...(typed ? { title: typed.title, markdown: typed.text } : bodyOf(this.#platform, message)),
      tasks,
      files: this.#filesOf(id, typed?.files ?? files),
      reactions: reactions.map(toEmoji),
      ...this.#ratings.viewOf(message),
      streaming,
      visibleTo: visibleTo ? this.#personOf(visibleTo) : undefined,
      problem: this.#problems.get(id),
    };
  }
}
