import { startBot } from "../../lib/bot.ts";
import { readEnvironment } from "../../lib/config/environment.ts";
import { defineBot } from "../../lib/define-bot.ts";
import { startInstance } from "../../lib/hosts/node/instance.ts";
import { SHUTDOWN_GRACE_MS } from "../../lib/hosts/process-host.ts";
import { sleep } from "../../lib/support/time.ts";
import { createActor, WORLD } from "./clock.ts";
import { createWire, ORIGIN } from "./wire.ts";

export const MAX_SKEW_MS = 45_000;
export const REQUEST_TTL_MS = 150_000;

/** The instances of the bot, behind a load balancer and under a supervisor that replaces those that die. */
export function createFleet(run) {
  const { clock, random, faults, note, stage, model } = run;
  const environment = readEnvironment({
    // The defaults with a plain Redis and with Upstash.
    POLL_MS: random.chance(0.1) ? undefined : "15000",
    PUBLIC_URL: ORIGIN,
    ...stage.env,
    ...model.env,
  });
  const hasBudget = random.chance(0.25);
  const adapterOptions = {
    streaming: random.chance(0.85),
    toolDisplay: random.pick([undefined, undefined, "cards", "text", "timeline", "hidden"]),
  };
  const lockScope = random.pick(["thread", "thread", "channel"]);
  const instances = [];

  const optionsFor = (wire) =>
    defineBot({
      agents: { helper: { tools: model.toolsFor(wire) } },
      ...(hasBudget && { limits: { workspace: { tokensPerDay: 100_000_000 } } }),
      triggers: stage.triggers,
      // Tells the model which messages are the turn's own.
      media: { mergeStrategy: "merge_all" },
      channels: {
        adapters: { [stage.name]: { adapter: stage.adapter(), ...adapterOptions } },
        chatOptions: { lockScope },
        requestTtlMs: REQUEST_TTL_MS,
      },
    });

  const write = (message, fields) => {
    if (message === "A turn is resumed") run.takeovers++;
    if (fields?.key && fields.reference) run.unstored.push({ ...fields, instance: clock.actor });
    note(`${message}${fields?.error ? `: ${fields.error.message}` : ""} ${fields?.reference ?? ""}`);
  };
  const log = { debug: write, info: write, warn: write, error: write };

  function end(instance, restartInMs?: number): void {
    if (instance.isDead) return;
    instance.isDead = true;
    instance.onDeath?.();
    if (restartInMs !== undefined && !instance.isReplaced) start(restartInMs);
  }

  function stop(instance): Promise<void> {
    instance.isServing = false;
    note(`${instance.name} is told to stop`);
    return clock.within(instance, () => instance.stop(SHUTDOWN_GRACE_MS));
  }

  function mayFail(instance, where: string, weight: number): void {
    if (instance.isDead || instance.frozenUntil > clock.now) return;
    if (faults.strikes("kill", where, weight)) {
      end(instance, random.span(200, 15_000));
    } else if (faults.strikes("freeze", where, weight)) {
      instance.frozenUntil = clock.now + random.span(2000, 50_000);
      note(`${instance.name} is frozen for ${instance.frozenUntil - clock.now} ms`);
    } else if (instance.isServing && !instance.isReplaced && faults.strikes("deploy", where, weight)) {
      instance.isReplaced = true;
      start(0);
      clock.after(random.span(1, 1000), WORLD, () => stop(instance).then(() => end(instance)));
    }
  }

  function start(inMs: number): void {
    const name = `bot${instances.length + 1}`;
    const offset = random.pick([-1, 1]) * random.span(100, MAX_SKEW_MS);
    const skewMs = faults.strikesAnyway("skewed clock", `${name}, by ${offset} ms`) ? offset : 0;
    const instance = Object.assign(createActor(name, clock.now - 1, skewMs), {
      mayFail: (where: string, weight = 1) => mayFail(instance, where, weight),
      beforeTimer: () => mayFail(instance, `at a timer of ${name}`, 0.3),
    });
    instances.push(instance);
    clock.after(inMs, instance, async () => {
      const wire = createWire(run, instance);
      const bot = await startBot(optionsFor(wire), { ...wire, environment, log });
      Object.assign(instance, await startInstance(bot), { isServing: true });
    });
  }

  const serving = () => instances.filter(({ isServing, isDead }) => isServing && !isDead);

  return {
    serving,
    stop,
    isSteady: () =>
      instances.every((each) => each.isDead || (each.isServing && !each.isReplaced && each.frozenUntil <= clock.now)),
    async start() {
      for (let count = random.pick([1, 2, 2, 2, 3]); count > 0; count--) start(0);
      while (!serving().length && !run.problems.length) await sleep(50);
    },
    /** Never settles if the instance dies first, and gives nothing if there is none. */
    async send(request: Request): Promise<Response | undefined> {
      const instance = random.pick(serving());
      if (!instance) return undefined;
      note(`${instance.name} ← ${request.method} ${request.url.split("/").at(-1)}`);
      return clock.within(instance, async () => instance.app.fetch(request));
    },
  };
}
