import { createParser } from "eventsource-parser";
import type { Fetch } from "../../contract/host.ts";
import type { Subscriber } from "../bus.ts";

/** Upstash streams `subscribe,TOPIC,1` and then `message,TOPIC,PAYLOAD`. The topic must need no escaping. */
export async function subscribe(fetch: Fetch, url: string, token: string, topic: string, subscriber: Subscriber) {
  const { onReady, onMessage, signal } = subscriber;
  const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
  const response = await fetch(`${url.replace(/\/+$/, "")}/subscribe/${topic}`, { method: "POST", headers, signal });
  if (!response.ok || !response.body) throw new Error(`Upstash: HTTP ${response.status} ${await response.text()}`);
  const parser = createParser({
    onEvent({ data }) {
      if (data.startsWith("subscribe,")) onReady();
      if (data.startsWith(`message,${topic},`)) onMessage(data.slice(`message,${topic},`.length));
    },
  });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) parser.feed(text);
}
