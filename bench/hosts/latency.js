// The repository's own bot on each host. The hosts take turns, so they share any noise.
import { setTimeout as sleep } from "node:timers/promises";
import { deployWorker } from "../../test/hosts/support/cloudflare.ts";
import { nodeHost } from "../../test/hosts/support/node.ts";
import { answerOf, confirm, errand, runErrands, until } from "../errands.ts";
import { compare } from "../measure.ts";
import { chatRoom, platformRoom } from "../rooms.ts";
import { joinWeb } from "../web-client.ts";
import { inSetting } from "./setting.js";
import { deployFunction } from "./vercel.js";

const ROUNDS = 15;
/** The model's time to its first token, in which the work beside its request ends. */
const THINKING_MS = 50;
const POLL_MS = 1;

async function measure(room, chars = 300) {
  const firstToken = Promise.withResolvers();
  const task = errand([answerOf(chars, { pauseAfterChunks: { count: 0, until: firstToken.promise } })]);
  const send = await room.write(task.question);
  const sentAt = performance.now();
  const [figures] = await Promise.all([follow(), send()]);
  await sleep(THINKING_MS);
  return figures;

  async function follow() {
    const askedAt = await until("the model's request", () => task.asked.at[0], POLL_MS);
    await sleep(THINKING_MS);
    const tokenAt = performance.now();
    firstToken.resolve();
    await until("the first text", () => room.shown().includes("build"), POLL_MS);
    const firstMs = performance.now() - tokenAt;
    await confirm(room, task, POLL_MS);
    return {
      "to model ms": askedAt - sentAt,
      "first token to text ms": firstMs,
      "to whole answer ms": performance.now() - tokenAt,
    };
  }
}

const HOSTS = {
  Node: (env) => nodeHost.build().then(() => nodeHost.deploy(env)),
  Vercel: deployFunction,
  workerd: (env) => deployWorker(env, { isLimited: false }),
};

await inSetting(async ({ env: shared, fakes: { slack, discord, model } }) => {
  runErrands(model);
  const deployments = [];
  const cases = {};
  try {
    for (const [host, deploy] of Object.entries(HOSTS)) {
      deployments.push(await deploy(shared));
      const [url] = deployments.at(-1).urls;
      const web = await joinWeb(url, shared.ADMIN_TOKEN);
      let thread;
      Object.assign(cases, {
        [`${host}, Slack mention`]() {
          thread = platformRoom(url, slack);
          return measure(thread);
        },
        [`${host}, reply in its thread`]: () => measure(thread),
        [`${host}, Discord command`]: () => measure(platformRoom(url, discord, "command")),
        [`${host}, useChat`]: () => measure(chatRoom(web, "stream")),
        [`${host}, 10000 characters on Slack`]: () => measure(platformRoom(url, slack), 10_000),
      });
    }
    await compare("Hosts", ROUNDS, cases);
  } finally {
    await Promise.all(deployments.map((each) => each.stop()));
  }
});
