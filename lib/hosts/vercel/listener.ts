// No invocation lives long enough to hold a socket for good. So the clock is divided into shifts, the same for
// every instance, and one invocation works each: it resumes the stored session and lets go when the shift ends.
// Whoever asks for a shift asks for the same one, so chains cannot multiply.
import type { Host } from "../../contract/host.ts";
import { listen, listeningPlatforms } from "../../inbox/listen.ts";
import { sleep } from "../../support/time.ts";
import type { Deployment } from "./deployment.ts";
import type { Invocation } from "./invocation.ts";
import { callSelf, publish } from "./send.ts";

const MINUTE_MS = 60_000;
/** A successor is called this long before its shift, so that its cold start is over by then. */
const HEAD_START_MS = 5000;
/** Lets the predecessor store how far it got. Starting sooner only replays more. */
const CHANGEOVER_MS = 250;
/** A shift's lock outlasts one missed renewal. */
const LOCK_ROUNDS = 2.2;

interface Shift {
  endsAt: number;
  owner: string;
}

const sleepUntil = (time: number, signal?: AbortSignal) =>
  sleep(Math.max(0, time - Date.now()), signal).catch(() => {});

export function createListener(deployment: Deployment, invocation: Invocation, host: Host) {
  const { bot, qstash, settings } = deployment;
  const isWanted = settings.isProduction && listeningPlatforms(bot.platforms).length > 0;
  // Short enough that a turn which starts at its end still has time for a step, also after waiting for the shift.
  const shiftMs = qstash ? invocation.limitMs / 2 : Math.min(MINUTE_MS, invocation.limitMs / 5);
  const headStartMs = Math.min(HEAD_START_MS, shiftMs / 10);
  const renewMs = Math.min(bot.settings.pollMs, shiftMs / 2);

  const endOfShift = (time: number) => (Math.floor(time / shiftMs) + 1) * shiftMs;
  const shiftAt = (time: number): Shift => ({ endsAt: endOfShift(time), owner: crypto.randomUUID() });
  const lockMs = Math.ceil(LOCK_ROUNDS * renewMs);
  /** Undefined when Redis cannot say. */
  const claim = ({ endsAt, owner }: Shift, isHeld = false) =>
    bot.coordinator.lead(`listener:shift:${endsAt}`, owner, lockMs, isHeld).catch(() => undefined);

  async function work(shift: Shift): Promise<void> {
    const { endsAt } = shift;
    const over = new AbortController();
    const { signal } = over;
    const hold = async () => {
      await sleepUntil(endsAt - shiftMs + CHANGEOVER_MS, signal);
      await listen(bot, { inbox: bot.inbox, host, signal, isSole: true });
    };
    const keepClaim = async () => {
      while (Date.now() + renewMs < endsAt) {
        await sleep(renewMs);
        if ((await claim(shift, true)) === false) return;
      }
      await sleepUntil(endsAt);
    };
    await Promise.all([hold(), keepClaim().then(() => over.abort())]);
  }

  /** Asked for at the start of a shift, so that the chain outlives a crash. Without QStash, the cron sends one. */
  async function callSuccessor(at: number, isWorking: boolean): Promise<void> {
    const task = { name: "listen", at } as const;
    if (!qstash || (await publish(deployment, task, at - headStartMs)) || !isWorking) return;
    host.waitUntil(sleepUntil(at - headStartMs).then(() => callSelf(deployment, invocation, task)));
  }

  /** Only one invocation is sent for each shift, so it may go ahead without Redis. */
  async function workShiftAt(time: number): Promise<void> {
    if (!isWanted) return;
    const shift = shiftAt(Math.max(time, Date.now()));
    const isOurs = (await claim(shift)) !== false;
    if (isOurs) host.waitUntil(work(shift));
    await callSuccessor(shift.endsAt, isOurs);
  }

  return {
    workShiftAt,

    /** Without QStash, each run of the cron stays for the shift that begins next. */
    async onCron(): Promise<void> {
      if (!qstash) await workShiftAt(endOfShift(Date.now()));
    },

    /** Takes the rest of the present shift if nobody has it: after a first deploy, a crash or a broken chain. */
    async fillIn(): Promise<void> {
      if (!isWanted || Date.now() - deployment.checkedListenerAt < renewMs) return;
      deployment.checkedListenerAt = Date.now();
      const shift = shiftAt(Date.now());
      if (await claim(shift)) await Promise.all([work(shift), callSuccessor(shift.endsAt, true)]);
    },
  };
}
