import { Redis, type Requester } from "@upstash/redis";

export interface Subscriber {
  /** All that is published from now on will arrive. */
  onReady(): void;
  onMessage(message: string): void;
  signal: AbortSignal;
}

export type Publication = [topic: string, message: string];

/** Tells other instances at once that something has happened. Any message may be lost. */
export interface Bus {
  /** Returns how many subscribers got it. `also` goes out in the same round trip. */
  publish(topic: string, message: string, also?: Publication): Promise<number>;
  /** Settles when the subscription ends, for whatever reason. While nothing is published it costs no command. */
  subscribe(topic: string, subscriber: Subscriber): Promise<void>;
}

export interface RedisConnection {
  redis: Redis;
  bus: Bus;
  close(): Promise<void>;
}

/** Replies stay text, as parsing would turn a Slack timestamp into a number. */
class TextRedis extends Redis {
  protected override opts = { automaticDeserialization: false };
}

/** The same client over any transport that can send one command. */
export function redisOver(send: (command: string[]) => Promise<unknown>): Redis {
  const run = async (command: unknown) => ({ result: await send((command as unknown[]).map(String)) });
  const request = async ({ path, body }: { path?: string[]; body?: unknown }) => {
    if (!path?.length) return run(body);
    if (path[0] !== "pipeline") throw new Error(`This Redis client cannot ${path[0]}. Use eval for atomic work.`);
    const replies = [];
    for (const command of body as unknown[]) replies.push(await run(command));
    return replies;
  };
  return new TextRedis({ request } as Requester);
}
