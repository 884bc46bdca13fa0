import type { BotParts } from "../config/bot.ts";
import type { Adapter, Target } from "../contract/adapter.ts";
import { troubleOf } from "../contract/errors.ts";
import { admitAlert, holdAlerts } from "../store/alerts.ts";
import { clip } from "../support/text.ts";
import { sleep, within } from "../support/time.ts";
import type { AlertSettings } from "./settings.ts";

/** Fits one message on every platform. */
const MAX_CHARS = 1200;
const COUNT_WITHIN_MS = 5000;
const MAX_RATE_LIMIT_WAIT_MS = 10_000;

/** Not through a lane, so that it needs no Postgres and its failure is no turn's. A lost response is not repeated. */
async function post(adapter: Adapter, target: Target, text: string): Promise<void> {
  const address = await adapter.address?.(target);
  if (!address) return;
  const style = adapter.style(address.place, { plain: true, streaming: false });
  const page = { text: style.format(text, false), plain: true, final: true };
  const reference = crypto.randomUUID().slice(-12);
  const stamp = { reference, nonce: reference, fence: 0, isFirst: true };
  const show = () => adapter.show(address.place, page, undefined, stamp);
  await show().catch(async (error: unknown) => {
    const trouble = troubleOf(error);
    if (trouble.kind !== "limited" || trouble.retryAfterMs > MAX_RATE_LIMIT_WAIT_MS) throw error;
    await sleep(trouble.retryAfterMs + 1);
    await show();
  });
}

/** Sends at most one alert of each kind in a period, across instances. The result never rejects. */
export function createAlerter({ id, stores, coordinator, channels, log }: BotParts, settings: AlertSettings) {
  const { target, everyMinutes } = settings;
  const periodMs = everyMinutes * 60_000;
  /** For when Postgres cannot count. */
  const own = new Map<string, { quietUntil: number; held: number }>();

  /** Returns how many were held back before this one, or nothing if this one is held back too. */
  async function admit(kind: string): Promise<number | undefined> {
    const local = own.get(kind) ?? { quietUntil: 0, held: 0 };
    own.set(kind, local);
    const lead = () => coordinator.lead(`alert:${kind}`, crypto.randomUUID(), periodMs, false).catch(() => true);
    let held = 0;
    try {
      const counting = admitAlert(stores.db, id, kind, everyMinutes);
      const counted = await within(COUNT_WITHIN_MS, "Counting an alert", counting);
      if (counted === undefined) return undefined;
      held = counted;
      // Should Postgres fail later in this period, the others learn from Redis that it has had its alert.
      await lead();
    } catch (error) {
      log.warn("Alerts cannot be counted in Postgres, so Redis stands in", { error });
      const isQuiet = Date.now() < local.quietUntil;
      if (!isQuiet) local.quietUntil = Date.now() + periodMs;
      if (isQuiet || !(await lead())) {
        local.held++;
        return undefined;
      }
    }
    own.set(kind, { quietUntil: Date.now() + periodMs, held: 0 });
    return held + local.held;
  }

  return async (kind: string, text: string): Promise<void> => {
    const adapter = channels.get(settings.adapter)?.adapter;
    const held = await admit(kind);
    if (held === undefined || !adapter) return;
    const before = held ? `${held} more like it ${held === 1 ? "was" : "were"} held back since the last alert. ` : "";
    try {
      await post(
        adapter,
        target,
        `${clip(text, MAX_CHARS)}\n${before}Others like it are held back for ${everyMinutes} min.`,
      );
    } catch (error) {
      log.error("An alert could not be posted. Check ALERT_CHANNEL, and that the bot may write there", { kind, error });
      await holdAlerts(stores.db, id, kind, held + 1).catch(() => {});
    }
  };
}
