import type { Platforms } from "../config/platforms.ts";
import type { Log } from "../contract/host.ts";
import type { Coordinator } from "../store/coordinator.ts";
import { within } from "../support/time.ts";

const TRUSTED_MS = 600_000;
const CHECK_WITHIN_MS = 3000;

async function check(platforms: Platforms, coordinator: Coordinator, log: Log): Promise<string[]> {
  const ofAdapters = [...platforms.values()].map(async ({ adapter }) => adapter.account?.checkCredentials?.());
  const ofRedis = coordinator.write("probe", "1", CHECK_WITHIN_MS).then(
    () => undefined,
    () =>
      "Redis cannot be reached or is full, so recovery from a crash is slower. Check its address, password and memory.",
  );
  // A platform that does not answer says nothing about the credentials.
  const checks = [...ofAdapters, ofRedis].map((each) =>
    within(CHECK_WITHIN_MS, "A check", each).catch(() => undefined),
  );
  const warnings = (await Promise.all(checks)).flatMap((warning) => warning ?? []);
  for (const warning of warnings) log.error(warning);
  return warnings;
}

/** Finds credentials that are refused, which would otherwise show only as replies that never come. */
export function watchConnections(...connections: Parameters<typeof check>) {
  let known: string[] = [];
  let checkedAt = Number.NEGATIVE_INFINITY;
  return {
    /** What the last check found. */
    known: () => known,
    async refresh(): Promise<string[]> {
      // A warning is checked on sooner, so that it does not outlast its cause by much.
      if (performance.now() - checkedAt < (known.length ? TRUSTED_MS / 20 : TRUSTED_MS)) return known;
      checkedAt = performance.now();
      known = await check(...connections);
      return known;
    },
  };
}
