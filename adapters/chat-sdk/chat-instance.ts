import { AsyncLocalStorage } from "node:async_hooks";
import type { ChatInstance, Adapter as ChatSdkAdapter, Message as ChatSdkMessage, Logger } from "chat";
import type { AdapterServices } from "../../lib/contract/adapter.ts";
import type { Log, LogLevel } from "../../lib/contract/host.ts";
import { within } from "../../lib/support/time.ts";
import type { Platform } from "./platforms.ts";
import { createState } from "./state.ts";

const WEBHOOK_WITHIN_MS = 10_000;

type EventOf<Method extends "processSlashCommand" | "processAction" | "processReaction" | "processMessageDeleted"> =
  Parameters<ChatInstance[Method]>[0];

export type SdkEvent =
  | { message: ChatSdkMessage; isUpdate?: boolean }
  | { deletion: EventOf<"processMessageDeleted"> }
  | { command: EventOf<"processSlashCommand"> }
  | { action: EventOf<"processAction"> }
  | { reaction: EventOf<"processReaction"> };

interface Collection {
  events: Promise<SdkEvent>[];
  isOpen: boolean;
}

// One for the module, since an adapter object that two runtimes share keeps only the later one's `ChatInstance`.
const current = new AsyncLocalStorage<Collection>();

/** Adds an event to the webhook that caused it. Returns false if that is answered already, or there is none. */
function collect(event: () => SdkEvent | Promise<SdkEvent>): boolean {
  const collection = current.getStore();
  if (!collection?.isOpen) return false;
  const pending = (async () => event())();
  // `capture` reports a failure, but may not be waiting for it yet.
  pending.catch(() => {});
  collection.events.push(pending);
  return true;
}

/** Runs the adapter's webhook handler, and collects what it hands over, also from work that it does not await. */
export async function capture(sdk: ChatSdkAdapter, platform: Platform, request: Request) {
  const collection: Collection = { events: [], isOpen: true };
  const tasks: Promise<unknown>[] = [];
  const waitUntil = (task: Promise<unknown>) => void tasks.push(task.catch(() => {}));

  async function run() {
    const response = await sdk.handleWebhook(request, { waitUntil });
    // What remains then is a typing sign or the like, which must not delay the answer.
    const isComplete = () => platform.handsOverAtOnce && collection.events.length > 0;
    while (tasks.length && !isComplete()) await tasks.shift();
    collection.isOpen = false;
    return { response, events: await Promise.all(collection.events) };
  }

  try {
    return await within(WEBHOOK_WITHIN_MS, `The ${sdk.name} adapter's webhook`, current.run(collection, run));
  } finally {
    collection.isOpen = false;
  }
}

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

type Lazy = ChatSdkMessage | (() => Promise<ChatSdkMessage>);

const read = (message: Lazy) => (typeof message === "function" ? message() : message);

const ignore = async () => undefined;

/** Stands where an adapter expects the Chat SDK's `Chat`. It only collects events: the core does the rest. */
export function createChatInstance(sdk: ChatSdkAdapter, { name, userName, log }: AdapterServices): ChatInstance {
  const state = createState();

  async function take(event: Parameters<typeof collect>[0]): Promise<void> {
    if (collect(event)) return;
    log.error("A Chat SDK adapter passed on an event outside a webhook, so it gets no answer", { adapter: name });
  }
  const takeMessage = (_: unknown, _threadId: string, message: Lazy) =>
    take(async () => ({ message: await read(message) }));

  return {
    getState: () => state,
    getLogger: (prefix) => loggerFor(log, prefix ?? name),
    // Telegram's adapter takes this name each time it is started, even over the one that it has looked up.
    getUserName: () => (sdk.botUserId ? sdk.userName : userName),
    processMessage: takeMessage,
    handleIncomingMessage: takeMessage,
    processMessageUpdated: ({ message }) => take(async () => ({ message: await read(message), isUpdate: true })),
    processMessageDeleted: (deletion) => take(() => ({ deletion })),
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
