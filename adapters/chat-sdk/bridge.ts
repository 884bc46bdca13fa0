import type { Adapter as ChatSdkAdapter } from "chat";
import type { Adapter, AdapterServices } from "../../lib/contract/adapter.ts";
import { messageIdOf } from "./content.ts";
import { createDownload } from "./download.ts";
import { createFormatter } from "./format.ts";
import { createHistory, createLedger } from "./history.ts";
import { type BridgePlace, createLink, type Link } from "./link.ts";
import { createReceiver } from "./receive.ts";
import { createWrites } from "./show.ts";
import { unlessDoneAlready } from "./trouble.ts";

/** A command's channel never counts as a DM, and an adapter may not be able to tell a group DM by its id. */
async function isDMChannel({ sdk, call }: Link, channelId: string): Promise<boolean> {
  const id = `${sdk.name}:${channelId}`;
  try {
    if (sdk.isDM?.(id)) return true;
  } catch {
    // It takes only the id of a thread.
  }
  return call("fetchChannelInfo", async () => (await sdk.fetchChannelInfo?.(id))?.isDM === true);
}

/** Makes a Chat SDK adapter one of ours: it parses and posts, and the core does everything in between. */
export function createBridge(sdk: ChatSdkAdapter, services: AdapterServices): Adapter<BridgePlace> {
  const link = createLink(sdk, services);
  const formatter = createFormatter(link);
  const ledger = createLedger();
  const { show, remove, upload, whisper } = createWrites(link, formatter, ledger);
  const { find, earlier } = createHistory(link, ledger);
  return {
    receive: createReceiver(link, services.admits),
    style: formatter.style,
    show,
    find,
    remove,
    // Even where history can be read, another process could not tell this turn's messages from the last one's.
    traits: { cannotFind: true },
    history: { earlier },
    files: { upload, download: createDownload(link) },
    directory: { isPrivate: link.platform.hasNoGroupDMs ? undefined : ({ channelId }) => isDMChannel(link, channelId) },
    lifecycle: {
      typing: {
        // Telegram's sign lasts five seconds.
        everyMs: 4000,
        start: ({ threadId }, status) => link.call("startTyping", () => sdk.startTyping(threadId, status)),
        stop: ({ threadId }) => link.call("endTyping", async () => sdk.endTyping?.(threadId)),
      },
    },
    actions: {
      whisper,
      async react({ place }, messageId, emoji, isAdded) {
        const method = isAdded ? "addReaction" : "removeReaction";
        const change = () => sdk[method](place.threadId, messageIdOf(messageId), emoji);
        await link.call(method, change).catch(unlessDoneAlready);
      },
    },
  };
}
