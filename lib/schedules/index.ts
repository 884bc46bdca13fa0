import type { Host } from "../contract/host.ts";
import { type Proactive, ScheduleRefusal } from "../contract/schedules.ts";
import type { Claim } from "../store/records.ts";
import type { ScheduleParts } from "./make.ts";
import type { Asker, ScheduleRequest } from "./personal.ts";

export type Schedules = ReturnType<typeof createSchedules>;
export type OwnSchedules = ReturnType<Schedules["of"]>;

const personal = () => import("./personal.ts");

/** What does the work is loaded on first use, as most turns have nothing to do with schedules. */
export const createSchedules = (parts: ScheduleParts) => ({
  store: parts.store,

  /** A person's own schedules. Each call but `check` returns a sentence for them. */
  of: (asker: () => Asker) => ({
    list: async () => (await personal()).listSchedules(parts, asker()),
    cancel: async (id?: number) => (await personal()).cancelSchedules(parts, asker(), id),
    check: async (request: ScheduleRequest) => void (await (await personal()).checkSchedule(parts, asker(), request)),
    make: async (request: ScheduleRequest, key: string) =>
      (await personal()).makeSchedule(parts, asker(), request, key),
  }),

  /** With the operator's rights. A run that `isUnasked` could start itself again for ever. */
  proactive(host: Host, isUnasked = () => false): Proactive {
    async function open(couldLoop: boolean) {
      if (couldLoop && isUnasked()) throw new ScheduleRefusal("A run that nobody asked for cannot start another.");
      return (await import("./proactive.ts")).proactiveOf(parts, host);
    }
    return {
      post: async (input) => (await open(Boolean(input?.prompt))).post(input),
      schedule: async (input) => (await open(true)).schedule(input),
      unschedule: async (id) => (await open(false)).unschedule(id),
    };
  },

  triggers: async () => (await import("./triggers.ts")).triggersOf(parts),

  /** Every attempt at a turn passes through this. */
  around: <T>(claim: Claim, host: Host, run: (claim: Claim) => Promise<T>): Promise<T> =>
    claim.messages[0].proactive
      ? import("./occurrence.ts").then(({ runProactive }) => runProactive(parts, claim, host, run))
      : run(claim),
});
