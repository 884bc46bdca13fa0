/** The prefix under which an app has mounted the bot, such as `/bot`. It goes in front of each path of the bot's. */
export const BASE = globalThis.document?.documentElement.dataset.base ?? "";
