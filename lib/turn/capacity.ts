import type { Environment } from "../config/environment.ts";
import type { Log } from "../contract/host.ts";
import { Gate } from "../model/gate.ts";
import type { Claim } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { type Grant, Limiter, MAX_WAITING, type Party } from "../support/limiter.ts";
import { createKnownLimits, createRateLimits } from "../support/rate-limits.ts";

/** The last attempt that does any work. It runs beside no other turn that has crashed. */
export const LAST_ATTEMPT = 4;
/** How many may run the attempt before that at once. Should one of them kill the process, these run one by one. */
const AT_ONCE_BEFORE_LAST = 8;
const STAGGER_MS = 50;
const LONGEST_STAGGER_MS = 5000;
/** A resume that has given no sign for this long is gone. */
const SUSPECT_FOR_MS = 30_000;

interface Sizes {
  turns: number;
  toolCalls: number;
  /** A file in a request to a model takes about six times its size in memory. */
  fileMegabytes: number;
}

/** For 512 MB of memory. */
const USUAL_SIZES: Sizes = { turns: 500, toolCalls: 200, fileMegabytes: 24 };

/** The room that one lane's turns take in this instance. */
export interface Seat extends Party {
  /** Whether it has yet to get past the place where a crash cut it off. */
  isSuspect(): boolean;
  grant: Grant;
}

export interface Seated {
  seat: Seat;
  /** It begins after this long. */
  delayMs?: number;
  /** It counts as this attempt, or a later one. */
  leastAttempt?: number;
}

interface Suspect {
  seat: Seat;
  attempt: number;
}

/** A lane's id begins with its bot, its adapter and its workspace. */
export function partyOf(laneId: string, userId: string): Party {
  const workspace = laneId.split("/", 3).join("/");
  return { workspace, person: `${workspace}/${userId}`, seenAt: performance.now() };
}

function createRooms({ MAX_TURNS, MAX_MODEL_CALLS, MAX_TOOL_CALLS, MAX_FILE_MB }: Environment, usual: Sizes) {
  return {
    turns: new Limiter(MAX_TURNS ?? usual.turns, { keepsRoom: true }),
    toolCalls: new Limiter(MAX_TOOL_CALLS ?? usual.toolCalls, { keepsRoom: true }),
    files: new Limiter(2 ** 20 * (MAX_FILE_MB ?? usual.fileMegabytes), { keepsRoom: true, maxWaiting: MAX_WAITING }),
    modelCalls: MAX_MODEL_CALLS ?? MAX_TURNS ?? usual.turns,
    gates: new Map<string, Gate>(),
    limits: createKnownLimits(),
    suspects: new Set<Suspect>(),
    nextResumeAt: 0,
  };
}

export interface SharedRoom {
  sizes?: Partial<Sizes>;
  rooms?: ReturnType<typeof createRooms>;
}

export type Capacity = ReturnType<typeof createCapacity>;

/** Bounds what an instance has in hand. */
export function createCapacity(
  shared: SharedRoom,
  environment: Environment,
  store: Pick<Store, "noteLimit">,
  log: Log,
) {
  shared.rooms ??= createRooms(environment, { ...USUAL_SIZES, ...shared.sizes });
  const { rooms } = shared;
  const { gates, suspects } = rooms;
  const rateLimits = createRateLimits(rooms.limits, (name, ms) => {
    store.noteLimit(name, ms).catch((error: unknown) => log.debug("A rate limit was not shared", { error }));
  });

  function gateOf(model: string): Gate {
    const gate = gates.get(model) ?? new Gate(model, rooms.modelCalls);
    gates.set(model, gate);
    return gate;
  }

  /** `isUrgent`: it is seated even in a full instance. */
  function seat(laneId: string, userId: string, isUrgent = false): Seat | undefined {
    const party = partyOf(laneId, userId);
    const grant = rooms.turns.tryTake(party, 1, isUrgent);
    return grant && Object.assign(party, { grant, isSuspect: () => true });
  }

  function activeSuspects(): Suspect[] {
    for (const each of suspects)
      if (!each.seat.isSuspect() || performance.now() > each.seat.seenAt + SUSPECT_FOR_MS) suspects.delete(each);
    return [...suspects];
  }

  return {
    ...{ rateLimits, seat, toolCalls: rooms.toolCalls, files: rooms.files },

    queueFor: ({ laneId, turn, messages }: Claim, party = partyOf(laneId, messages[0].author.userId)) => ({
      ...{ party, gateOf, rateLimits },
      ...{ reference: turn.reference, since: turn.startedAt },
    }),

    /** For a model call that belongs to no turn. All of them take turns with people as one party. */
    queueApart: () => ({
      party: partyOf("", ""),
      gateOf,
      rateLimits,
      reference: crypto.randomUUID(),
      since: Date.now(),
    }),

    /**
     * Seats a turn whose last attempt was cut off. Any of those may be what killed the process, so they begin one after
     * another, and in smaller groups after each crash. One that `isOnly` of its kind needs no group.
     */
    seatSuspect(laneId: string, userId: string, next: number, isOnly: boolean): Seated | undefined {
      const others = activeSuspects();
      const delayMs = Math.max(0, rooms.nextResumeAt - performance.now());
      const attempt = next === LAST_ATTEMPT - 1 && isOnly && !others.length ? LAST_ATTEMPT : next;
      const countAt = (wanted: number) => others.filter((each) => each.attempt === wanted).length;
      const isGroupFull = attempt === LAST_ATTEMPT - 1 && countAt(attempt) >= AT_ONCE_BEFORE_LAST;
      const isCrowded =
        attempt === LAST_ATTEMPT ? others.length : attempt < LAST_ATTEMPT && (countAt(LAST_ATTEMPT) || isGroupFull);
      const seated = isCrowded || delayMs > LONGEST_STAGGER_MS ? undefined : seat(laneId, userId);
      if (!seated) return undefined;
      rooms.nextResumeAt = performance.now() + delayMs + STAGGER_MS;
      // Later attempts only give a reason.
      if (attempt <= LAST_ATTEMPT) suspects.add({ seat: seated, attempt });
      return { seat: seated, delayMs, leastAttempt: attempt };
    },
  };
}

export function leave(seat: Seat): void {
  seat.isSuspect = () => false;
  seat.grant.release();
}
