import type { AlertSettings } from "../config/alerts.ts";
import type { Platforms } from "../config/platforms.ts";
import { isLasting } from "../contract/errors.ts";
import type { AlertKind, Host, Log } from "../contract/host.ts";
import { alertStore } from "../store/alerts.ts";
import type { Coordinator } from "../store/coordinator.ts";
import type { Database } from "../store/postgres/index.ts";
import { clip } from "../support/text.ts";
import { within } from "../support/time.ts";
import { postAlert } from "./post-alert.ts";

/** Fits one message on every platform. */
const MAX_CHARS = 1200;
const COUNT_WITHIN_MS = 5000;
const FIRST_LOOK_MS = 5000;
const RETRY_MS = 60_000;
/** Stands for a conversation, so that where each has its own alarm, one of them looks after the alerts. */
const WATCH = "alerts";

const KINDS = {
  failed: ["failed turns", "The console lists them under Failures."],
  undeliverable: ["undeliverable replies", "The console lists them under Failures."],
  budget: ["spent budgets", "The console lists them under System."],
  gateway: ["gateway faults", "/api/health shows what is wrong now."],
};

interface AlertParts {
  id: string;
  db: Database;
  coordinator: Coordinator;
  platforms: Platforms;
  log: Log;
}

const heldBack = (count: number, what: string) =>
  `${count} more ${what} ${count === 1 ? "was" : "were"} held back since the last alert.`;

/** Sends at most one alert of each kind in a period, across instances. Nothing that it returns rejects. */
export function createAlerter({ id, db, coordinator, platforms, log }: AlertParts, settings: AlertSettings) {
  const { target, everyMinutes } = settings;
  const periodMs = everyMinutes * 60_000;
  const store = alertStore(db, id, everyMinutes);
  /** For when Postgres cannot count. */
  const quietUntil = new Map<string, number>();
  const uncounted = new Map<string, number>();

  const holdHere = (kind: string, count: number) => void uncounted.set(kind, (uncounted.get(kind) ?? 0) + count);

  function takeUncounted(kind: string): number {
    const count = uncounted.get(kind) ?? 0;
    uncounted.delete(kind);
    return count;
  }

  /** False if the period has had its alert. It is also noted when Postgres has decided, in case that fails later. */
  function beginPeriod(kind: string): Promise<boolean> {
    quietUntil.set(kind, Date.now() + periodMs);
    return coordinator.lead(`alert:${kind}`, crypto.randomUUID(), periodMs, false).catch(() => true);
  }

  /** Returns how many were held back before this one, or nothing if this one is held back too. */
  async function admit(kind: string): Promise<number | undefined> {
    try {
      const held = await within(COUNT_WITHIN_MS, "Counting an alert", store.admit(kind));
      if (held === undefined) return undefined;
      await beginPeriod(kind);
      return held + takeUncounted(kind);
    } catch (error) {
      log.warn("Alerts cannot be counted in Postgres, so Redis stands in", { error });
      const isQuiet = Date.now() < (quietUntil.get(kind) ?? 0) || !(await beginPeriod(kind));
      return isQuiet ? holdHere(kind, 1) : takeUncounted(kind);
    }
  }

  /** `count` alerts are held back again if it fails, unless `isFinal` says that trying again is of no use. */
  async function post(kind: string, text: string, count: number, isFinal = (_error: unknown) => false) {
    try {
      await postAlert(platforms.get(settings.adapter)?.adapter, target, text);
      return true;
    } catch (error) {
      log.error("An alert could not be posted. Check ALERT_CHANNEL, and that the bot may write there", {
        kind,
        count,
        error,
      });
      if (!isFinal(error)) await store.hold(kind, count).catch(() => holdHere(kind, count));
      return false;
    }
  }

  async function storeUncounted(): Promise<void> {
    for (const kind of [...uncounted.keys()]) {
      const count = takeUncounted(kind);
      await store.hold(kind, count).catch((error: unknown) => {
        holdHere(kind, count);
        throw error;
      });
    }
  }

  async function tellDue(host: Host): Promise<void> {
    let waits = await store.waits();
    if (waits.some((ms) => ms <= 0)) {
      for (const { kind, count } of await store.takeDue()) {
        const [subject, hint] = KINDS[kind as AlertKind];
        await beginPeriod(kind);
        // A channel that stays closed would otherwise wake Postgres in every period.
        await post(
          kind,
          `${heldBack(count, `${count === 1 ? "alert" : "alerts"} of ${subject}`)} ${hint}`,
          count,
          isLasting,
        );
      }
      waits = await store.waits();
    }
    if (waits.length) await host.wakeIn(Math.max(1, Math.min(...waits)));
  }

  const wakeLater = async (host: Host, ...when: Parameters<Host["wakeIn"]>) => {
    try {
      await host.wakeIn(...when);
    } catch (error) {
      log.warn("No wake-up was set for the alerts that are held back", { error });
    }
  };

  return {
    async send(kind: AlertKind, text: string, host: Host): Promise<void> {
      const held = await admit(kind);
      if (held !== undefined) {
        const before = held ? `${heldBack(held, "like it")} ` : "";
        const whole = `${clip(text, MAX_CHARS)}\n${before}Others like it are held back for ${everyMinutes} min.`;
        if (await post(kind, whole, held + 1)) return;
      }
      // That wake-up learns when the period ends, and sets the next for then.
      await wakeLater(host, FIRST_LOOK_MS, WATCH);
    },

    /** For each wake-up: tells the alerts whose quiet period has ended, and sets one for the rest. */
    async tellHeld(host: Host, conversationId: string | undefined): Promise<void> {
      const isWatch = !conversationId || conversationId === WATCH;
      if (!isWatch && !uncounted.size) return;
      try {
        await storeUncounted();
        // Another conversation has no cause to look again once its count is stored, so it hands over.
        await (isWatch ? tellDue(host) : host.wakeIn(FIRST_LOOK_MS, WATCH));
      } catch (error) {
        log.warn("The alerts that are held back could not be read", { error });
        await wakeLater(host, RETRY_MS);
      }
    },
  };
}
