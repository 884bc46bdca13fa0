import { createClient } from "@redis/client";
import pg from "pg";
import type { Stage } from "../stage.ts";

const IN_POSTGRES = `select
  (select count(*)::int from pg_stat_activity
    where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()) as connections,
  (select count(*)::int from threadline.lanes where turn_id is not null) as lanes,
  (select count(*)::int from threadline.holds) as holds`;

const IN_REDIS = `
  local keys, locks, lasting = redis.call('KEYS', '*'), 0, 0
  for _, key in ipairs(keys) do
    if key:find(':lock:', 1, true) then locks = locks + 1 end
    if redis.call('PTTL', key) == -1 then lasting = lasting + 1 end
  end
  return { #keys, locks, lasting }`;

export type Sample = Awaited<ReturnType<Awaited<ReturnType<typeof openCensus>>["take"]>>;

/** Counts what the server holds, in its process and in the stores. */
export async function openCensus(stage: Stage, postgresUrl: string, redisUrl: string) {
  const postgres = new pg.Client(postgresUrl);
  await postgres.connect();
  const redis = await createClient({ url: redisUrl }).connect();
  return {
    async take() {
      const { heapMb, rssMb, timers, handles, sockets, cpuMs } = await stage.usage("collect");
      const { connections, lanes, holds } = (await postgres.query(IN_POSTGRES)).rows[0];
      const [keys, locks, lasting] = (await redis.eval(IN_REDIS)) as [number, number, number];
      return {
        turns: stage.ended.count,
        "CPU s": cpuMs / 1000,
        "heap MB": heapMb,
        "RSS MB": rssMb,
        timers,
        handles,
        sockets,
        "Postgres connections": connections as number,
        "Redis keys": keys,
        "keys with no expiry": lasting,
        locks,
        subscriptions: (await redis.pubSubChannels()).length,
        lanes: lanes as number,
        holds: holds as number,
      };
    },
    close: () => Promise.all([postgres.end(), redis.close()]),
  };
}
