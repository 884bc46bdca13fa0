// Counts what the plans charge for: in one turn, in a reply that is not for the bot, and in an idle bot's day.
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "@redis/client";
import { deployWorker } from "../../test/hosts/support/cloudflare.ts";
import { until } from "../errands.ts";
import { printTable } from "../measure.ts";
import { signed } from "../rooms.ts";
import { inSetting } from "./setting.js";

const TEN_SECOND_ANSWER = { text: "word ".repeat(300).trim(), chunkChars: 15, chunkMs: 100 };
/** A multiple of the listener's alarm, and the cron's period. */
const IDLE_MS = 300_000;
const DAY_MS = 86_400_000;

await inSetting(async ({ env, fakes: { slack, discord, model }, redisUrl }) => {
  const redis = await createClient({ url: redisUrl }).connect();
  const worker = await deployWorker({ ...env, DISCORD_GATEWAY: "true" });
  const send = async (sent) => (await signed(worker.url, sent))();
  // As on Upstash, the commands inside a script count. The INFO that asks is left out.
  const redisCommands = async () =>
    [...(await redis.info("commandstats")).matchAll(/cmdstat_(?!info)\S+?:calls=(\d+)/g)].reduce(
      (sum, [, calls]) => sum + Number(calls),
      0,
    );

  async function count(owner, act, scale = 1) {
    const [since, commands] = [Date.now(), await redisCommands()];
    await act();
    const of = (kind, who) => worker.reported(kind, who).filter(({ at }) => at >= since);
    const events = of("event", owner);
    const requests = of("subrequest", "");
    const turn = worker
      .logs()
      .match(/^.*The turn ended.*$/gm)
      ?.map((line) => JSON.parse(line))
      .find(({ time }) => Date.parse(time) >= since);
    const counts = {
      "Worker requests": of("event", "worker").length,
      "object requests": events.length,
      "rows written": of("write", owner).length,
      "object seconds":
        owner === "Listener" ? IDLE_MS / 1000 : events.reduce((sum, { ms }) => sum + ms, turn?.ms ?? 0) / 1000,
      subrequests: requests.length,
      "Redis commands": (await redisCommands()) - commands,
      "Postgres queries": requests.filter(({ url }) => url === env.NEON_FETCH_ENDPOINT).length,
    };
    return Object.fromEntries(Object.entries(counts).map(([name, value]) => [name, value * scale]));
  }

  const cleanUps = () => worker.reported("write", "Conversation").filter(({ method }) => method === "deleteAll").length;
  const conversation = (act) =>
    count("Conversation", async () => {
      const before = cleanUps();
      await act();
      await until("the clean-up", () => cleanUps() > before);
      await sleep(200);
    });

  try {
    model.script = TEN_SECOND_ANSWER;
    await fetch(`${worker.url}/api/health`);
    await until("the gateway", () => discord.gateway.identifies);
    // The first cron does the day's pruning, which must not be scaled up.
    await worker.fireCrons();
    await sleep(3000);
    printTable("What the Worker is charged for", {
      "Slack turn": await conversation(() => send(slack.mention("Hello"))),
      "Discord turn": await conversation(() => discord.mention("Hello")),
      "unfollowed reply": await conversation(() => send(slack.reply(slack.say("Lunch?"), "Yes"))),
      "idle day": await count("Listener", () => worker.fireCrons().then(() => sleep(IDLE_MS)), DAY_MS / IDLE_MS),
    });
  } finally {
    await worker.stop();
    redis.destroy();
  }
});
