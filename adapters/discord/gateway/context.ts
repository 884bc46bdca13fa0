import type { Log } from "../../../lib/contract/host.ts";
import type { Listening } from "../../../lib/contract/listener.ts";
import type { Admits } from "../../../lib/contract/webhook.ts";
import type { DiscordApi } from "../api.ts";
import type { Directory } from "../directory.ts";
import type { DiscordPlace } from "../place.ts";
import type { Normalisers } from "../receive.ts";
import type { State } from "./state.ts";

export interface GatewayServices extends Normalisers {
  api: DiscordApi;
  botToken: string;
  log: Log;
  admits: Admits;
  directory: Directory;
}

/** What the parts of the client share for as long as this instance listens. */
export interface Context extends GatewayServices, Omit<Listening<DiscordPlace>, "saved" | "save"> {
  /** Changed in place, and saved from time to time. */
  state: State;
  /** Never rejects. */
  saveNow(): Promise<void>;
}
