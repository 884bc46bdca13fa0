import { markFor } from "../../lib/support/mark.ts";

export interface DiscordPlace {
  channel: string;
  /** The message from which a thread is still to be started. */
  starter?: string | undefined;
  /** Without a thread of its own, each page replies to this message. */
  replyTo?: string | undefined;
  /** No thread could be started. */
  isMakeshift?: boolean;
  /** The id of the command that is being answered. */
  interaction?: string | undefined;
  /** The id of the click that is being answered. */
  click?: string | undefined;
  /** Who sent that command or click, and so who sees an ephemeral follow-up. */
  sender?: string | undefined;
  /** That command or click came through a person's own install of the app, and not through the server's. */
  isUserInstall?: boolean | undefined;
  /** Only the sender may see what is written. */
  isPrivate?: boolean;
  /** Discord does not show what the command asked, so opening the place does. */
  hidesQuestion?: boolean;
  /** The message that does so, in place of the "thinking" sign. The answer follows it. */
  questionId?: string | undefined;
  /** That command's or click's token, while it works. */
  secret?: string | undefined;
}

/** Takes the place of a token that stopped working during this turn. A later turn has no `secret` at all. */
export const SPENT = "";

/** The bot's own token cannot write there, or not privately. */
export const needsWebhook = ({ isPrivate, isUserInstall }: DiscordPlace): boolean =>
  Boolean(isPrivate || isUserInstall);

/** A click writes with its token only where it must. Its `@original` is the message that was clicked. */
export const answersByWebhook = (place: DiscordPlace): boolean =>
  Boolean(place.secret && (place.interaction || needsWebhook(place)));

/** The turn's first message takes the place of a command's "thinking" sign. */
export const fillsOriginal = ({ interaction, secret, questionId }: DiscordPlace): boolean =>
  Boolean(interaction && secret && !questionId);

/**
 * Discord keeps nothing with a message that says which turn wrote it, so an invisible mark ends its text. What goes
 * through a command's token needs none, as it names the command.
 */
export const markOf = (place: DiscordPlace, reference: string): string =>
  answersByWebhook(place) ? "" : markFor(place.interaction ?? reference);
