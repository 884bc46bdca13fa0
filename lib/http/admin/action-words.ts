import { tryDecodeURIComponent } from "hono/utils/url";

/** By method and path. A `*` stands for the rest of a path or a segment of it, and comes back in the words. */
const WORDS: Record<string, string> = {
  "POST /turns/*/resend": "Resend the answer of turn *",
  "POST /turns/*/rerun": "Run turn * again",
  "POST /turns/*/dismiss": "Mark turn * as dealt with",
  "POST /turns/*/replay": "Replay turn *",
  "PUT /pauses/turns": "Pause the bot",
  "DELETE /pauses/turns": "Resume the bot",
  "PUT /pauses/tools/*": "Pause the tool *",
  "DELETE /pauses/tools/*": "Resume the tool *",
  "PUT /settings/bot": "Change the bot's settings",
  "PUT /settings/channels/*": "Change the settings of the channel *",
  "PUT /settings/people/*": "Change a person's limits (digest *)",
  "POST /settings/changes/*/undo": "Undo change * of the settings",
  "POST /posts": "Post a message",
  "POST /schedules": "Add a schedule",
  "DELETE /schedules/*": "Cancel schedule *",
  "GET /people/*/export": "Export a person's data (digest *)",
  "POST /people/*/sign-in": "Make a link that signs in to web chat as a member (digest *)",
  "DELETE /people/*": "Erase a person's data (digest *)",
  "DELETE /workspaces/*/data": "Erase the data of the workspace *",
  "DELETE /workspaces/*": "Uninstall the bot from the workspace *",
  "POST /workspaces/invites": "Make a link to install the bot",
  "POST /web/invites": "Make an invite to web chat",
  "POST /web/keys": "Make an API key for web chat",
  "POST /keys/rotate": "Rotate the encryption key",
  "POST /prune": "Remove expired data",
  "GET /console/*/export": "Export the * as CSV",
};

/** What an operator asked for. A route that is not known is named as it was called. */
export function inWords({ method, path }: { method: string; path: string }): string {
  const route = `${method} ${path}`;
  for (const [pattern, words] of Object.entries(WORDS)) {
    const match = new RegExp(`^${pattern.replace("*", "(.+)")}$`).exec(route);
    if (match) return words.replace("*", () => tryDecodeURIComponent(match[1] ?? ""));
  }
  return route;
}
