import type { ChatInstance, Adapter as ChatSdkAdapter, Message as ChatSdkMessage, Logger } from "chat";
import type { AdapterServices } from "../../lib/contract/adapter.ts";
import type { Log, LogLevel } from "../../lib/contract/host.ts";
import { handOver } from "./capture.ts";
import { createState } from "./state.ts";

/** Only the error is kept of a line's details, which may hold people's words, a token or a circular request. */
const errorIn = (details: unknown[]): unknown =>
  details.map((each) => (each instanceof Error ? each : Object(each).error)).find(Boolean);

function loggerFor(log: Log, adapter: string): Logger {
  const at =
    (level: LogLevel) =>
    (message: string, ...details: unknown[]) =>
      log[level](message, { adapter, error: errorIn(details) });
  const child = (prefix: string) => loggerFor(log, `${adapter}:${prefix}`);
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error"), child };
}

const ignore = async () => undefined;

/** Stands where an adapter expects the Chat SDK's `Chat`. It only collects events: the core does the rest. */
export function createChatInstance(sdk: ChatSdkAdapter, { name, userName, log }: AdapterServices): ChatInstance {
  const state = createState();

  async function take(event: Parameters<typeof handOver>[0]): Promise<void> {
    if (handOver(event)) return;
    log.error("A Chat SDK adapter passed on an event outside a webhook, so it gets no answer", { adapter: name });
  }
  const takeMessage = (_: unknown, _threadId: string, message: ChatSdkMessage | (() => Promise<ChatSdkMessage>)) =>
    take(async () => ({ message: typeof message === "function" ? await message() : message }));

  return {
    getState: () => state,
    getLogger: (prefix) => loggerFor(log, prefix ?? name),
    // Telegram's adapter takes this name each time it is started, even over the one that it has looked up.
    getUserName: () => (sdk.botUserId ? sdk.userName : userName),
    processMessage: takeMessage,
    handleIncomingMessage: takeMessage,
    processSlashCommand: (command) => take(() => ({ command })),
    processAction: (action) => take(() => ({ action })),
    processReaction: (reaction) => take(() => ({ reaction })),
    abortTurn: ignore,
    processAgentSessionStopped: ignore,
    processAgentSessionTitleChanged: ignore,
    processAppContextChanged: ignore,
    processAppHomeOpened: ignore,
    processAssistantContextChanged: ignore,
    processAssistantThreadStarted: ignore,
    processMemberJoinedChannel: ignore,
    processMessageDeleted: ignore,
    processMessageUpdated: ignore,
    processModalClose: ignore,
    processModalSubmit: ignore,
    processOptionsLoad: ignore,
    get history(): never {
      throw new Error("Threadline gives a Chat SDK adapter no history.");
    },
    get transcripts(): never {
      throw new Error("Threadline gives a Chat SDK adapter no transcripts.");
    },
  };
}
