// What the playground's server and its page say to each other. The page bundles this file, so it imports nothing.

export const PLATFORMS = ["slack", "discord"] as const;
export const PLACES = ["channel", "forum", "dm"] as const;
export const PEOPLE = { you: "You", teammate: "Teammate" };
export const BOT_NAME = "Threadline";
export const MENTION = `@${BOT_NAME}`;
export const COMMAND = "/ask";
/** The most that a person can send on each platform. */
export const MAX_TEXT_CHARS = { slack: 4_000, discord: 2_000 };
export const MAX_TITLE_CHARS = 100;
export const MAX_FILES = 10;
/** Of one message's files together. */
export const MAX_FILE_BYTES = 20 * 2 ** 20;
export const TOO_MANY_FILES = `A message can have ${MAX_FILES} files here, of ${MAX_FILE_BYTES / 2 ** 20} MB together.`;

export type Platform = (typeof PLATFORMS)[number];
export type Place = (typeof PLACES)[number];
export type Verdict = "good" | "bad";
export type Person = keyof typeof PEOPLE;

export interface DraftFile {
  name: string;
  mimeType: string;
  base64: string;
}

export interface Draft {
  place: Place;
  /** The id of the root of the thread to write in. */
  thread?: string;
  /** Default: you. The DM is always yours. */
  person?: Person;
  /** Of a new post in the forum. */
  title?: string;
  text: string;
  files?: DraftFile[];
}

/** Only `markdown` is read for markup. */
export interface CardPart {
  kind: "title" | "text" | "markdown" | "code" | "note";
  text: string;
}

export interface ButtonView {
  label: string;
  tone?: "primary" | "danger";
}

export interface CardView {
  parts: CardPart[];
  buttons: ButtonView[];
}

export interface TaskView {
  id: string;
  title: string;
  status: string;
}

export interface FileView {
  name: string;
  bytes: number;
  url: string;
}

export interface MessageView {
  id: string;
  author: Person | "bot";
  sentAt: number;
  title?: string;
  markdown: string;
  card?: CardView;
  tasks?: TaskView[];
  files?: FileView[];
  reactions?: string[];
  /** It has Slack's feedback buttons, or can take a thumb on Discord. */
  isRateable?: boolean;
  ratings?: Partial<Record<Person, Verdict>>;
  /** The question of the form that Slack has opened for that person, after they rated it. */
  forms?: Partial<Record<Person, string>>;
  streaming: boolean;
  /** Nobody else sees it. */
  visibleTo?: Person;
  /** Why the bot did not accept the webhook of this message, or of a click on it. */
  problem?: string;
}

/** A top-level message and what was written under it. */
export interface ThreadView {
  root: MessageView;
  replies: MessageView[];
  acceptsReplies: boolean;
  /** What the bot is doing, in words that follow its name. */
  status?: string;
}

export type PaneView = Record<Place, ThreadView[]>;

export const placesOn = (platform: Platform): Place[] =>
  PLACES.filter((place) => place !== "forum" || platform === "discord");

/** The data of each server-sent event. */
export interface PlaygroundView {
  notice?: string;
  isDemo?: boolean;
  panes: Record<Platform, PaneView>;
}

export const mentionPattern = () => new RegExp(`(?<!\\w)${MENTION}\\b`, "gi");

/** The words after the command, or undefined if the text is not a command. */
export function commandPrompt(text: string): string | undefined {
  const [first = ""] = text.trim().split(/\s/, 1);
  return first === COMMAND ? text.trim().slice(COMMAND.length).trim() : undefined;
}
