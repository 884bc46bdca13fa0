import { useEffect, useState } from "react";
import type { Draft, DraftFile, Person, Platform, PlaygroundView, Verdict } from "../../testing/playground/protocol.ts";

const RECONNECT_MS = 1_000;

export type Connection = "connecting" | "open" | "lost";

/** The server's state, kept up to date. The last state stays while the connection is lost. */
export function useLiveView(): { view: PlaygroundView | undefined; connection: Connection } {
  const [view, setView] = useState<PlaygroundView>();
  const [connection, setConnection] = useState<Connection>("connecting");

  useEffect(() => {
    let events: EventSource;
    let timer: number | undefined;

    function connect() {
      events = new EventSource("/playground/events");
      events.onmessage = (event) => {
        setView(JSON.parse(event.data));
        setConnection("open");
      };
      // EventSource would give up for good after an HTTP error, so reconnecting is done here.
      events.onerror = () => {
        events.close();
        setConnection("lost");
        timer = window.setTimeout(connect, RECONNECT_MS);
      };
    }

    connect();
    return () => {
      events.close();
      window.clearTimeout(timer);
    };
  }, []);

  return { view, connection };
}

/** Resolves to a sentence if the request failed. */
async function post(path: string, body: object): Promise<string | undefined> {
  try {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`/playground/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    return response.ok ? undefined : await response.text();
  } catch {
    return "The server cannot be reached.";
  }
}

export function readFile(file: File): Promise<DraftFile> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    const mimeType = file.type || "application/octet-stream";
    reader.onload = () => resolve({ name: file.name, mimeType, base64: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

export const sendMessage = (platform: Platform, draft: Draft) => post("messages", { platform, ...draft });
export const click = (platform: Platform, id: string, label: string, person: Person) =>
  post("clicks", { platform, id, label, person });
export const redeliver = (platform: Platform, id: string) => post("redeliveries", { platform, id });
export const rate = (platform: Platform, id: string, verdict: Verdict, person: Person) =>
  post("ratings", { platform, id, verdict, person });
export const comment = (platform: Platform, id: string, text: string, person: Person) =>
  post("comments", { platform, id, text, person });
