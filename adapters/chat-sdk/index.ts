import type { Adapter as ChatSdkAdapter } from "chat";
import type { AdapterFactory } from "../../lib/contract/adapter.ts";

/** Runs a Chat SDK adapter. This file is in every bundle, so the rest loads only for a bot that has one. */
export function fromChatSdk(adapter: ChatSdkAdapter): AdapterFactory {
  return {
    platform: adapter.name.charAt(0).toUpperCase() + adapter.name.slice(1),
    async create(services) {
      const { createAdapter } = await import("./bridge.ts");
      return createAdapter(adapter, services);
    },
  };
}
