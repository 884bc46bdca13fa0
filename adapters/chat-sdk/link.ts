import type { Adapter as ChatSdkAdapter } from "chat";
import type { AdapterServices } from "../../lib/contract/adapter.ts";
import { ConfigError } from "../../lib/contract/errors.ts";
import { lazily } from "../../lib/support/lazily.ts";
import { PLATFORM_CALL_MS } from "../../lib/support/platform-client.ts";
import { within } from "../../lib/support/time.ts";
import { createChatInstance } from "./chat-instance.ts";
import { type Platform, platformOf } from "./platforms.ts";
import { classify } from "./trouble.ts";

export interface BridgePlace {
  /** The Chat SDK's id, with the adapter's name in front. */
  threadId: string;
  isDM: boolean;
  /** The id names a channel, as a command has no thread. */
  isChannel?: boolean;
  secret?: string;
}

/** A Chat SDK adapter, and the way to call it. */
export interface Link {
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

export function createLink(sdk: ChatSdkAdapter, services: AdapterServices): Link {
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
