import type { FakePlatform, ObservedMessage, ObservedTask } from "../platform/types.ts";

export interface SeenFile {
  name: string;
  mimeType: string;
  data: Uint8Array;
  /** `data` read as UTF-8. */
  text: string;
}

/** What the bot showed in one conversation once an action had run its course. It does not change afterwards. */
export interface Seen {
  /** The bot's messages that everyone there can see, oldest first. */
  messages: ObservedMessage[];
  /** Their texts. A message with only a file or tasks has none. */
  texts: string[];
  /** The last of those, or "" if the bot has said nothing. */
  text: string;
  /** The labels of the buttons that can be pressed. */
  buttons: string[];
  tasks: ObservedTask[];
  files: SeenFile[];
  /** The emoji on anyone's messages there. */
  reactions: string[];
  /** What this action made the bot show to the person who acted, and nobody else. */
  whispers: string[];
}

/** The rooms can overlap, as a thread's root is in its channel too. A root's id stands for its thread. */
export function messagesIn(fake: FakePlatform, rooms: Set<string>, withPrivate = false): ObservedMessage[] {
  const ids = new Set([...rooms].flatMap((room) => fake.messages(room).map(({ id }) => id)));
  return fake
    .messages()
    .filter(({ id, thread = id, ephemeral }) => (ids.has(id) || rooms.has(thread)) && (withPrivate || !ephemeral));
}

export function summarise(everyones: ObservedMessage[], whispers: string[]): Seen {
  const messages = everyones.filter(({ fromBot }) => fromBot);
  const texts = messages.flatMap(({ text }) => text || []);
  return {
    messages,
    texts,
    text: texts.at(-1) ?? "",
    buttons: messages.flatMap(({ buttons }) => buttons),
    tasks: messages.flatMap(({ tasks }) => tasks),
    files: messages.flatMap(({ files }) =>
      files.map((file) => ({ ...file, text: new TextDecoder().decode(file.data) })),
    ),
    reactions: everyones.flatMap(({ reactions }) => reactions),
    whispers,
  };
}
