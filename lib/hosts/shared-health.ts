import type { Bot } from "../bot.ts";
import { createInbox } from "../inbox/inbox.ts";
import type { Health } from "../operate/health.ts";
import { functionSchema } from "../store/sql/index.ts";
import { digest } from "../support/crypto.ts";

const TRUST_MS = 6 * 3_600_000;

/** A new database, or a release that needs a migration, has a key of its own and is checked afresh. */
const keyOf = async ({ environment }: Bot) =>
  `healthy:${await digest(await functionSchema(), environment.DATABASE_URL)}`;

/** Keeps a good result in Redis. Instances come and go, and each new one would otherwise wake Neon for a monitor. */
export function shareHealth(bot: Bot): Bot {
  const { health: own } = bot;
  const record = async (value: string) => bot.coordinator.write(await keyOf(bot), value, TRUST_MS).catch(() => {});
  const health: Health = {
    ...own,
    doubt: () => record(""),
    async problem() {
      if (await bot.coordinator.read(await keyOf(bot)).catch(() => "")) return undefined;
      own.doubt();
      const problem = await own.problem();
      if (!problem) await record("1");
      return problem;
    },
  };
  return { ...bot, health, inbox: createInbox(bot, health.doubt) };
}
