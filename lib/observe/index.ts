import type { BotParts } from "../config/bot.ts";
import type { Host } from "../contract/host.ts";
import { readSettings } from "./settings.ts";

export interface StepEnd {
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  costUsd?: number | undefined;
  error?: unknown;
}

/** Notes that a step of a turn begins, by the name of its model, tool or platform call. The result notes its end. */
export type Recorder = (kind: "model" | "tool" | "delivery", name: string) => (end?: StepEnd) => void;

export interface Observer {
  /** Whether the operator may read what is written in DMs. */
  showsDMs: boolean;
  /** Tells `ALERT_CHANNEL`. `text` never holds what people wrote. It neither waits nor throws. */
  alert(kind: "failed" | "undeliverable" | "budget" | "gateway", text: string, host: Host): void;
}

export async function createObserver(parts: BotParts): Promise<Observer> {
  const { showsDMs, alerts } = readSettings(parts);
  const send = alerts && (await import("./alerts.ts")).createAlerter(parts, alerts);
  return {
    showsDMs,
    alert(kind, text, host) {
      if (send) host.waitUntil(send(kind, text));
    },
  };
}
