import { hash } from "node:crypto";
import { sleep, within } from "../../lib/support/time.ts";
import type { Act, Announcement } from "./stage.ts";
import { ORIGIN } from "./wire.ts";

export const JOB_TIMEOUT_MS = 120_000;
export const EVENT_POST = "Event from pager";
const SECRET = "the-secret-of-the-pager";
const RETRIES_MS = [1000, 5000, 20_000, 60_000];
const WITHIN_MS = 15_000;

export const triggersOn = (adapter: string, channelId: string) => ({
  pager: { secret: SECRET, adapter, channelId, prompt: "See to this", tools: ["refund", "build"] },
});

/** An event whose body is a question, from a sender that tries again under the same key. */
export function eventOf({ tag }: Act, body: string): Announcement {
  const init = { method: "POST", body, headers: { authorization: `Bearer ${SECRET}`, "idempotency-key": tag } };
  return {
    id: `trigger-${hash("sha256", JSON.stringify(["pager", tag])).slice(0, 32)}`,
    requests: async () => [new Request(`${ORIGIN}/api/triggers/pager`, init)],
    retriesMs: RETRIES_MS,
    withinMs: WITHIN_MS,
  };
}

export interface Build {
  /** The tag of its question. */
  order: string;
  /** The numbers of the reports that the bot said it had taken. */
  taken: number[];
}

/** A service that reports to a job's address: at once, late, twice or never. Each report repeats that address. */
export function createBuilds(run, done: string) {
  const { random, faults, note } = run;
  const builds: Build[] = [];

  async function report(build: Build, url: string, number: number, afterMs: number): Promise<void> {
    const what = `report ${number} on ${build.order}`;
    await sleep(afterMs + random.span(1, 5000));
    for (const waitMs of RETRIES_MS) {
      const request = new Request(url, { method: "POST", body: `${done} This is ${what}, for ${url}` });
      const sending = faults.strikes("lost webhook", what) ? undefined : run.fleet.send(request);
      const { status = 503 } = (await within(WITHIN_MS, "The bot", Promise.resolve(sending)).catch(() => {})) ?? {};
      note(`${what} gets ${status}`);
      if (status === 202) build.taken.push(number);
      if (status === 404) run.problems.push(`lost: the address for ${build.order} is not known`);
      if (status < 500 && !faults.strikes("lost acknowledgement", what)) return;
      await sleep(waitMs);
    }
  }

  function start(order: string, url: string): void {
    builds.push({ order, taken: [] });
    const afterMs = random.span(1, 1.3 * JOB_TIMEOUT_MS);
    for (let number = random.pick([0, 1, 1, 2, 2, 2]); number > 0; number--) {
      run.callsUnderWay++;
      report(builds.at(-1), url, number, afterMs).finally(() => run.callsUnderWay--);
    }
  }

  return { builds, start };
}
