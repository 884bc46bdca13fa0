import type { Channel, Entry } from "../../protocol.ts";
import { waitsForJobs } from "../entries/parts.tsx";

const MAX_BODY_CHARS = 200;

/** Throws a sentence if this browser will not show notifications. */
export async function allowNotifications(): Promise<void> {
  if (!("Notification" in window)) throw new Error("This browser cannot show notifications.");
  if ((await Notification.requestPermission()) === "granted") return;
  throw new Error(
    parent === window
      ? "Notifications are blocked. Allow them in the browser's settings for this site."
      : "A panel cannot ask to show notifications. Turn them on from the full page.",
  );
}

export function summaryOf(entry: Entry): string {
  if (entry.kind === "reply" && entry.status === "waiting_for_user")
    return `The reply is waiting for a ${waitsForJobs(entry.parts) ? "job" : "decision"}.`;
  if (entry.kind === "reply" && entry.status === "error") return "The reply failed.";
  return entry.text || "The reply is ready.";
}

export function notify(entry: Entry, channel: Channel, onClick: () => void): void {
  if (!channel.notifyOnComplete || window.Notification?.permission !== "granted") return;
  try {
    // With one tag, several tabs raise one notification.
    const notification = new Notification(channel.name, {
      body: summaryOf(entry).slice(0, MAX_BODY_CHARS),
      tag: entry.id,
    });
    notification.onclick = () => {
      window.focus();
      notification.close();
      onClick();
    };
  } catch {
    // Phones allow notifications only from a service worker.
  }
}
