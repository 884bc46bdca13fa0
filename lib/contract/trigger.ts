import type { Author } from "./message.ts";

const SENDER = "trigger:";

/** As a bot it approves nothing, and has limits of its own. */
export const senderOf = (name: string): Author => ({ userId: SENDER + name, name, isBot: true });

/** The name of the trigger that this sender is, if it is one. */
export const triggerOf = ({ userId, isBot }: Author): string | undefined =>
  isBot && userId.startsWith(SENDER) ? userId.slice(SENDER.length) : undefined;
