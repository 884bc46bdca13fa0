import type { Adapter as ChatSdkAdapter } from "chat";
import type { Adapter, AdapterServices } from "../../lib/contract/adapter.ts";
import type { Attachment } from "../../lib/contract/attachment.ts";
import { FileUnavailable, unlessRefused } from "../../lib/contract/errors.ts";
import { unlessAborted } from "../../lib/support/time.ts";
import { type BridgePlace, type Client, createClient, unlessDoneAlready } from "./client.ts";
import { messageIdOf } from "./content.ts";
import { createFormatter } from "./format.ts";
import { createHistory, createPostLog } from "./history.ts";
import { ownDiscord, ownSlack } from "./own-adapters.ts";
import { createReceiver } from "./receive.ts";
import { createWrites } from "./show.ts";

/** An adapter reads a whole file into memory, so its size cannot be checked on the way. */
const MAX_BYTES = 20 * 2 ** 20;
const TIMEOUT_MS = 60_000;

async function download({ sdk, call }: Client, { id, url, size = 0 }: Attachment, signal: AbortSignal) {
  if (size > MAX_BYTES) throw new FileUnavailable("it is over 20 MB");
  const stored = { type: "file" as const, ...(url && { url }), ...(id && { fetchMetadata: JSON.parse(id) }) };
  const fetchData = async () => sdk.rehydrateAttachment?.(stored).fetchData?.();
  const data = await unlessAborted(call("rehydrateAttachment", fetchData, TIMEOUT_MS), signal).catch(unlessRefused);
  if (!data) throw new FileUnavailable("this platform does not let me open it");
  return new Response(new Uint8Array(data));
}

/** A command's channel never counts as a DM, and an adapter may not be able to tell a group DM by its id. */
async function isDMChannel({ sdk, call }: Client, channelId: string): Promise<boolean> {
  const id = `${sdk.name}:${channelId}`;
  try {
    if (sdk.isDM?.(id)) return true;
  } catch {
    // It takes only the id of a thread.
  }
  return call("fetchChannelInfo", async () => (await sdk.fetchChannelInfo?.(id))?.isDM === true);
}

/** Makes a Chat SDK adapter one of ours: it parses and posts, and the core does everything in between. */
function createBridge(sdk: ChatSdkAdapter, services: AdapterServices): Adapter<BridgePlace> {
  const client = createClient(sdk, services);
  const formatter = createFormatter(client);
  const postLog = createPostLog();
  const { show, remove, upload, whisper } = createWrites(client, formatter, postLog);
  const { find, earlier } = createHistory(client, postLog);
  return {
    receive: createReceiver(client, services.admits),
    style: formatter.style,
    show,
    find,
    remove,
    // Even where history can be read, another process could not tell this turn's messages from the last one's.
    traits: { cannotFind: true },
    history: { earlier },
    files: { upload, download: (_question, file, _messageId, signal) => download(client, file, signal) },
    directory: {
      isPrivate: client.platform.hasNoGroupDMs ? undefined : ({ channelId }) => isDMChannel(client, channelId),
    },
    lifecycle: {
      typing: {
        // Telegram's sign lasts five seconds.
        everyMs: 4000,
        start: ({ threadId }, status) => client.call("startTyping", () => sdk.startTyping(threadId, status)),
        stop: ({ threadId }) => client.call("endTyping", async () => sdk.endTyping?.(threadId)),
      },
    },
    actions: {
      whisper,
      async react({ place }, messageId, emoji, isAdded) {
        const method = isAdded ? "addReaction" : "removeReaction";
        const change = () => sdk[method](place.threadId, messageIdOf(messageId), emoji);
        await client.call(method, change).catch(unlessDoneAlready);
      },
    },
  };
}

export async function createAdapter(sdk: ChatSdkAdapter, services: AdapterServices): Promise<Adapter | undefined> {
  if (sdk.name === "slack") return ownSlack(sdk, services);
  if (sdk.name === "discord") return ownDiscord(sdk, services);
  return createBridge(sdk, services);
}
