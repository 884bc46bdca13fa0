import type { ObservedMessage, Sent } from "./types.ts";

type Extras = Pick<ObservedMessage, "notified" | "buttons" | "tasks" | "files">;

export interface Entry extends Omit<ObservedMessage, "raw" | "reactions" | keyof Extras>, Partial<Extras> {
  reactions?: { emoji: string; user: string }[];
  /** Every room in which it is seen. A thread's root is in its channel and in its thread. */
  rooms: string[];
  /** Deleted, or a placeholder that shows no text. */
  hidden: boolean;
}

const roomOf = (where: Sent | string) => (typeof where === "string" ? where : where.room);

/** Everything that was said on one fake platform, in the order of the platform's clock. */
export class Transcript<Message extends Entry> {
  readonly entries: Message[] = [];
  /** Or each call in a flood would read all of it. */
  readonly #byChannel = new Map<string, Message[]>();
  readonly #listeners = new Set<() => void>();
  readonly #typingUntil = new Map<string, number>();
  readonly #statuses: { room: string; status: string }[] = [];
  readonly #toRaw: (message: Message) => Record<string, unknown>;

  constructor(toRaw: (message: Message) => Record<string, unknown>) {
    this.#toRaw = toRaw;
  }

  add(message: Message): Message {
    const siblings = this.inChannel(message.channel);
    this.#byChannel.set(message.channel, siblings);
    for (const list of [this.entries, siblings])
      list.splice(list.findLastIndex((other) => other.sentAt <= message.sentAt) + 1, 0, message);
    return message;
  }

  inChannel(channel: string): Message[] {
    return this.#byChannel.get(channel) ?? [];
  }

  /** Records a new version of the message's text. */
  write(message: Message, text: string, pings = false): void {
    message.text = text;
    message.versions.push(text);
    message.pinged ||= pings;
    if (message.fromBot) for (const room of message.rooms) this.#typingUntil.delete(room);
    this.announceChange();
  }

  setTyping(room: string, durationMs: number, status?: string): void {
    if (status) this.#statuses.push({ room, status });
    this.#typingUntil.set(room, Date.now() + durationMs);
    this.announceChange();
  }

  /** Returns whether that changed anything. */
  setReaction(message: Message, emoji: string, user: string, isAdded: boolean): boolean {
    const before = message.reactions ?? [];
    const others = before.filter((each) => each.emoji !== emoji || each.user !== user);
    if (isAdded === others.length < before.length) return false;
    message.reactions = isAdded ? [...others, { emoji, user }] : others;
    this.announceChange();
    return true;
  }

  announceChange(): void {
    for (const listener of this.#listeners) listener();
  }

  /** The observing half of `FakePlatform`. */
  observers() {
    const messages = (where?: Sent | string) =>
      this.entries
        .filter((entry) => !entry.hidden && (where === undefined || entry.rooms.includes(roomOf(where))))
        .map((entry) => this.#observe(entry));
    return {
      messages,
      botMessages: (where: Sent | string) => messages(where).filter((message) => message.fromBot),
      isTyping: (where: Sent | string) => (this.#typingUntil.get(roomOf(where)) ?? 0) > Date.now(),
      statuses: (where: Sent | string) =>
        this.#statuses.filter(({ room }) => room === roomOf(where)).map(({ status }) => status),
      whispers: (userId: string) =>
        this.entries
          .filter((entry) => entry.ephemeral && !entry.hidden && entry.visibleTo === userId)
          .map(({ text }) => text),
      onChange: (listener: () => void) => {
        this.#listeners.add(listener);
        return () => void this.#listeners.delete(listener);
      },
    };
  }

  #observe(message: Message): ObservedMessage {
    const { id, channel, thread, user, fromBot, sentAt, text, format, streaming, ephemeral, pinged } = message;
    const history = {
      versions: [...message.versions],
      pinged,
      visibleTo: message.visibleTo,
      raw: this.#toRaw(message),
    };
    const { notified = [], buttons = [], tasks = [], files = [], reactions = [] } = message;
    const extras = {
      notified: [...notified],
      buttons: [...buttons],
      tasks: tasks.map((task) => ({ id: task.id, title: task.title, status: task.status })),
      files: files.map(({ name, mimeType, data }) => ({ name, mimeType, data })),
      reactions: [...new Set(reactions.map(({ emoji }) => emoji))],
    };
    return { id, channel, thread, user, fromBot, sentAt, text, format, streaming, ephemeral, ...history, ...extras };
  }
}
