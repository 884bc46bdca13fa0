import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { serveFakes } from "../support/serve-fakes.ts";
import { migratedRealStores } from "../support/stores.ts";
import { PLATFORMS, until } from "../support/world.ts";
import type { HostUnderTest } from "./support/host.ts";

const OUTAGE_MS = 120_000;
const AT_ONCE = 6;
const RECOVERY_MS = 120_000;

/** Plays on a deployment of its own while the file's other tests run, as most of it is waiting. Call it last. */
export function busyProvider(host: HostUnderTest) {
  let [fakes, deployment, outage, burst] = [];
  let asked = 0;
  const answerTo = (prompt) => ({ text: `Answer ${/question (\d+)/.exec(prompt)?.[1]}`, firstChunkMs: 2000 });

  async function play(count, during) {
    const calledBefore = fakes.model.calls.length;
    const questions = [];
    while (questions.length < count) {
      const number = ++asked;
      const platform = fakes[PLATFORMS[number % 2]];
      const user = platform.name === "slack" ? `U${number}` : `12000000000000${10_000 + number}`;
      const sent = platform.mention(`question ${number}`, { user });
      const expected = [`Answer ${number}`];
      questions.push({ sent, expected, shown: () => platform.botMessages(sent).map(({ text }) => text) });
    }
    const send = async ({ sent }, index) => {
      for (let retry = 0; (await fakes.send(deployment.urls[index % 2], sent, { retry })).includes(503); ) retry++;
    };
    await Promise.all(questions.map(send));
    const meanwhile = await during?.(questions);
    await until(() => questions.every(({ shown, expected }) => `${shown()}` === `${expected}`), RECOVERY_MS).catch(
      () => {},
    );
    return {
      ...{ meanwhile, calls: fakes.model.calls.length - calledBefore },
      shown: questions.map(({ shown }) => shown()),
      expected: questions.map(({ expected }) => expected),
    };
  }

  beforeAll(async () => {
    await host.build();
    fakes = await serveFakes();
    deployment = await host.deploy({ ...(await migratedRealStores()), ...fakes.env, DISCORD_GATEWAY: "false" });
    fakes.model.script = { status: 529 };
    outage = play(6, async (questions) => {
      await sleep(OUTAGE_MS);
      fakes.model.script = ({ prompt }) => answerTo(prompt);
      return questions.map(({ shown }) => shown());
    });
    burst = outage.then(() => {
      const isFull = () => fakes.model.calls.filter(({ open }) => open).length > AT_ONCE;
      fakes.model.script = ({ prompt }) => (isFull() ? { status: 429 } : answerTo(prompt));
      return play(5 * AT_ONCE);
    });
    burst.catch(() => {});
  });

  afterAll(async () => {
    await deployment?.stop();
    fakes?.close();
  });

  test(`${host.name}: an outage of two minutes is told once, and each question is then answered once`, {
    timeout: 300_000,
  }, async () => {
    const { meanwhile, shown, expected, calls } = await outage;
    expect(meanwhile).toEqual(expected.map(() => [expect.stringContaining("taking longer")]));
    expect(shown).toEqual(expected);
    expect(calls).toBeLessThan(60);
  });

  test(`${host.name}: five times what the provider takes at once is answered once each`, async () => {
    const { shown, expected, calls } = await burst;
    expect(shown).toEqual(expected);
    expect(calls).toBeLessThan(4 * expected.length);
  });
}
