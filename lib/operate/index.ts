import type { BotParts } from "../config/bot.ts";
import type { Host } from "../contract/host.ts";
import type { AlertKind } from "./alerts.ts";
import { createPrivacy, type Privacy } from "./privacy.ts";
import { readSettings } from "../config/alerts.ts";

export interface StepEnd {
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  cachedTokens?: number | undefined;
  costUsd?: number | undefined;
  error?: unknown;
}

/** Notes that a step of a turn begins, by the name of its model, tool or platform call. The result notes its end. */
export type Recorder = (kind: "model" | "tool" | "delivery", name: string) => (end?: StepEnd) => void;

export interface Observer extends Privacy {
  /** Whether the operator may read what is written in DMs and group DMs. */
  showsDMs: boolean;
  /** Tells `ALERT_CHANNEL`. `text` never holds what people wrote. It neither waits nor throws. */
  alert(kind: AlertKind, text: string, host: Host): void;
  /** For each wake-up: tells the alerts whose quiet period has ended, and sets one for the rest. It never rejects. */
  tellHeld(host: Host, conversationId?: string): Promise<void>;
}

export async function createObserver(parts: BotParts): Promise<Observer> {
  const { showsDMs, alerts } = readSettings(parts);
  const alerter = alerts && (await import("./alerts.ts")).createAlerter(parts, alerts);
  return {
    showsDMs,
    ...createPrivacy(parts, showsDMs),
    alert(kind, text, host) {
      if (alerter) host.waitUntil(alerter.send(kind, text, host));
    },
    tellHeld: async (host, conversationId) => alerter?.tellHeld(host, conversationId),
  };
}
