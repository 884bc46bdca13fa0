import type { Fetch } from "../../contract/host.ts";
import type { Subscriber } from "./index.ts";

/**
 * Upstash streams `data: subscribe,TOPIC,1` and then `data: message,TOPIC,PAYLOAD`. Its documentation shows no blank
 * line between them, which a parser of server-sent events would wait for, so each line counts, as in its own client.
 * That client also percent-encodes the topic in the path, and reads it back plain, up to a comma. So a topic must
 * hold no comma, and a payload no line break.
 */
export async function subscribe(fetch: Fetch, url: string, token: string, topic: string, subscriber: Subscriber) {
  const { onReady, onMessage, signal } = subscriber;
  const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
  const address = `${url.replace(/\/+$/, "")}/subscribe/${encodeURIComponent(topic)}`;
  const response = await fetch(address, { method: "POST", headers, signal });
  if (!response.ok || !response.body) throw new Error(`Upstash: HTTP ${response.status} ${await response.text()}`);
  const prefix = `data: message,${topic},`;
  let unfinished = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data: subscribe,")) onReady();
      if (line.startsWith(prefix)) onMessage(line.slice(prefix.length));
    }
  }
}
