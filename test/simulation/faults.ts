import { WORLD } from "./clock.ts";

/** The chance of each fault at each place where it can strike. A run has about half of the kinds, some more often. */
const CHANCES = {
  kill: 0.012,
  freeze: 0.012,
  "lost request": 0.05,
  "lost response": 0.06,
  "slow request": 0.03,
  "slow response": 0.04,
  "repeated request": 0.04,
  "429": 0.08,
  "500": 0.08,
  "broken model stream": 0.05,
  "cut socket": 0.1,
  "forgotten session": 0.2,
  "expired stream": 0.05,
  "expired interaction": 0.02,
  "delayed webhook": 0.3,
  "repeated webhook": 0.3,
  "lost webhook": 0.15,
  "lost acknowledgement": 0.2,
  "post from elsewhere": 0.15,
  "dropped metadata": 0.25,
  "skewed clock": 0.6,
  // These can strike at any crossing.
  deploy: 0.01,
  "emptied Redis": 0.02,
  "Redis outage": 0.01,
  "Postgres outage": 0.01,
  "platform outage": 0.008,
  "model outage": 0.15,
};

export type FaultKind = keyof typeof CHANCES;

/** More of these would leave the instances no time to do anything. */
const MOST = {
  kill: 4,
  freeze: 3,
  deploy: 2,
  "Redis outage": 2,
  "Postgres outage": 2,
  "platform outage": 1,
  "model outage": 1,
};

const ALL_UP = { Redis: 0, Postgres: 0, platform: 0, model: 0 };

/** Decides, from the seed, what goes wrong and when. */
export function createFaults({ random, clock, note }) {
  const chances = Object.fromEntries(
    Object.entries(CHANCES).map(([kind, chance]) => [kind, chance * random.pick([0, 0, 0, 1, 1, 2.5])]),
  );
  const counts: Record<string, number> = {};
  const downUntil = { ...ALL_UP };
  let endsAt = 0;

  const strikes = (kind: FaultKind, where: string, weight = 1) =>
    clock.now < endsAt && strikesAnyway(kind, where, weight);

  /** Even before the faults begin, or after they end. */
  function strikesAnyway(kind: FaultKind, where: string, weight = 1): boolean {
    if (counts[kind] >= MOST[kind] || !random.chance(chances[kind] * weight)) return false;
    counts[kind] = (counts[kind] ?? 0) + 1;
    note(`FAULT ${kind}: ${where}`, WORLD);
    return true;
  }

  return {
    counts,
    strikes,
    strikesAnyway,
    lastFor(ms: number) {
      endsAt = clock.now + ms;
    },
    end() {
      endsAt = 0;
      Object.assign(downUntil, ALL_UP);
    },
    isDown(service: string, weight: number): boolean {
      if (!(service in downUntil)) return false;
      if (clock.now >= downUntil[service] && strikes(`${service} outage`, "begins", weight)) {
        // A few outlast all of Slack's retries.
        const ms = random.chance(0.08) ? 400_000 : random.span(500, 80_000);
        downUntil[service] = clock.now + ms;
        endsAt = Math.max(endsAt, clock.now + ms + 5000);
        note(`${service} is away for ${ms} ms`, WORLD);
      }
      return clock.now < downUntil[service];
    },
  };
}
