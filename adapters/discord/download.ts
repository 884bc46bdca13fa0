import type { Attachment } from "../../lib/contract/attachment.ts";
import { FileUnavailable, PlatformError } from "../../lib/contract/errors.ts";
import type { Files } from "../../lib/contract/files.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import type { Message } from "../../lib/contract/message.ts";
import { fetchFollowing } from "../../lib/support/redirects.ts";
import { type DiscordApi, USER_AGENT } from "./api.ts";
import { attachmentsOf } from "./content.ts";
import { type Directory, fetchMessage } from "./directory.ts";
import { DEFAULT_API_URL } from "./options.ts";
import type { DiscordPlace } from "./place.ts";

const FILE_HOSTS = [
  "https://cdn.discordapp.com",
  "https://media.discordapp.net",
  "https://images-ext-1.discordapp.net",
  "https://images-ext-2.discordapp.net",
];

export function createDownloads(api: DiscordApi, directory: Directory, fetch: Fetch, apiUrl: string) {
  const origins = apiUrl === DEFAULT_API_URL ? FILE_HOSTS : [...FILE_HOSTS, new URL(apiUrl).origin];
  // A file's URL is signed, so no token goes with it.
  const headersFor = ({ origin }: URL) => (origins.includes(origin) ? { "user-agent": USER_AGENT } : undefined);

  /** Nothing, for a URL that is refused. An expired one looks like that of a deleted file. */
  async function open(url: string | undefined, signal: AbortSignal): Promise<Response | undefined> {
    if (!url) return undefined;
    const response = await fetchFollowing(fetch, url, { signal, headersFor });
    const { ok, status } = response;
    if (ok) return response;
    await response.body?.cancel();
    if (status < 500 && status !== 429) return undefined;
    throw new PlatformError(`Discord's file host gave HTTP ${status}`, { kind: "uncertain" });
  }

  /** A thread's starter is in the parent channel, unless it is a forum post. A starter's replies are in its thread. */
  async function renew({ channelId, place }: Message<DiscordPlace>, file: Attachment, messageId: string) {
    const parent = messageId === channelId ? (await directory.visibleChannel(channelId))?.parent_id : undefined;
    for (const channel of [parent, channelId, place.starter]) {
      const message = channel && (await fetchMessage(api, channel, messageId));
      if (message) return attachmentsOf(message).find(({ id }) => id === file.id);
    }
    return undefined;
  }

  const opener =
    (address: "url" | "previewUrl") =>
    async (question: Message<DiscordPlace>, file: Attachment, messageId: string, signal: AbortSignal) =>
      (await open(file[address], signal)) ?? open((await renew(question, file, messageId))?.[address], signal);

  return {
    async download(...args) {
      const response = await opener("url")(...args);
      if (!response) throw new FileUnavailable("it was deleted, or Discord no longer lets me open it");
      return response;
    },
    preview: async (question, file, ...rest) =>
      file.previewUrl ? opener("previewUrl")(question, file, ...rest) : undefined,
  } satisfies Files<DiscordPlace>;
}
