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
  /** That command's or click's token, while it works. */
  secret?: string | undefined;
}

/** Takes the place of a token that stopped working during this turn. A later turn has no `secret` at all. */
export const SPENT = "";

/** A click has a token too, but never writes with it: its `@original` is the panel that was clicked. */
export const answersByWebhook = ({ interaction, secret }: DiscordPlace): boolean => Boolean(interaction && secret);

/**
 * Discord keeps nothing with a message that says which turn wrote it, so an invisible mark ends its text. What goes
 * through a command's token needs none, as it names the command.
 */
export const markOf = (place: DiscordPlace, reference: string): string =>
  answersByWebhook(place) ? "" : markFor(place.interaction ?? reference);
