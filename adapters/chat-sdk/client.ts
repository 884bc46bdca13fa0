import type { Adapter as ChatSdkAdapter } from "chat";
import type { AdapterServices } from "../../lib/contract/adapter.ts";
import { ConfigError, PlatformError, type Trouble } from "../../lib/contract/errors.ts";
import { lazily } from "../../lib/support/cache.ts";
import { PLATFORM_CALL_MS } from "../../lib/support/platform-client.ts";
import { within } from "../../lib/support/time.ts";
import { createChatInstance } from "./chat-instance.ts";
import { type Platform, platformOf } from "./platforms.ts";

/** Errors are read by their fields, as importing their classes would pull in the Chat SDK. */
interface Failure {
  message?: unknown;
  code?: unknown;
  status?: unknown;
  statusCode?: unknown;
  /** Seconds. */
  retryAfter?: unknown;
  retryAfterMs?: unknown;
}

const CODE_OF_STATUS: Record<number, string> = {
  400: "VALIDATION_ERROR",
  401: "AUTH_FAILED",
  403: "PERMISSION_DENIED",
  404: "NOT_FOUND",
  413: "VALIDATION_ERROR",
  422: "VALIDATION_ERROR",
  429: "RATE_LIMITED",
};

// Telegram answers all of these with status 400.
const GONE = /message (to \w+ not found|can't be edited)|MESSAGE_ID_INVALID/i;
const CLOSED = /(chat|thread) not found|(not enough|have no) rights|upgraded to a supergroup|TOPIC_(CLOSED|DELETED)/i;
const DONE_ALREADY = /not modified|already.reacted|no_reaction/i;

function troubleFor(code: string, method: string, { message, retryAfter, retryAfterMs }: Failure): Trouble {
  switch (code) {
    case "RATE_LIMITED":
      return { kind: "limited", retryAfterMs: Number(retryAfterMs) || 1000 * (Number(retryAfter) || 1) };
    case "AUTH_FAILED":
    case "PERMISSION_DENIED":
    case "NOT_IMPLEMENTED":
      return { kind: "forbidden" };
    case "NOT_FOUND":
      return { kind: /^(edit|delete|remove)/.test(method) ? "gone" : "forbidden" };
    case "VALIDATION_ERROR":
      if (GONE.test(String(message))) return { kind: "gone" };
      return { kind: CLOSED.test(String(message)) ? "forbidden" : "rejected" };
    default:
      return { kind: "uncertain" };
  }
}

function classify(adapter: string, method: string, cause: unknown): PlatformError {
  const failure: Failure = Object(cause);
  const code = CODE_OF_STATUS[Number(failure.status ?? failure.statusCode)] ?? String(failure.code ?? "UNKNOWN");
  const message = `${adapter} ${method}: ${failure.message ?? cause}`;
  return new PlatformError(message, troubleFor(code, method, failure), { code, cause });
}

/** For a write that may be a repeat. */
export function unlessDoneAlready(error: PlatformError): void {
  if (!DONE_ALREADY.test(error.message)) throw error;
}

export interface BridgePlace {
  /** The Chat SDK's id, with the adapter's name in front. */
  threadId: string;
  isDM: boolean;
  /** The id names a channel, as a command has no thread. */
  isChannel?: boolean;
  secret?: string;
}

/** A Chat SDK adapter, and the way to call it. */
export interface Client {
  sdk: ChatSdkAdapter;
  platform: Platform;
  ready(): Promise<void>;
  /** Adds a time limit, which the adapters lack, and turns their errors into a `PlatformError`. */
  call<T>(method: keyof ChatSdkAdapter, work: () => Promise<T>, timeoutMs?: number): Promise<T>;
}

/** Only a webhook can be refused and sent again, and several instances must not each poll. */
function keepToWebhooks(sdk: ChatSdkAdapter): void {
  const mode: unknown = Reflect.get(sdk, "mode");
  if (mode === "auto") Reflect.set(sdk, "mode", "webhook");
  if (mode === "polling" || mode === "socket") {
    throw new ConfigError(`The ${sdk.name} adapter is in ${mode} mode. Threadline needs mode: "webhook".`);
  }
}

export function createClient(sdk: ChatSdkAdapter, services: AdapterServices): Client {
  const platform = platformOf(sdk.name);
  keepToWebhooks(sdk);
  platform.prepare?.(sdk);
  const chat = createChatInstance(sdk, services);
  // On first use, so that one platform's outage does not keep the bot from starting.
  const ready = lazily(() => within(PLATFORM_CALL_MS, `Starting the ${sdk.name} adapter`, sdk.initialize(chat)));
  return {
    sdk,
    platform,
    ready,
    async call(method, work, timeoutMs = PLATFORM_CALL_MS) {
      try {
        await ready();
        return await within(timeoutMs, "The call", work());
      } catch (error) {
        throw classify(sdk.name, method, error);
      }
    },
  };
}
