import { limitName } from "../../config/policy.ts";
import { KINDS, type Kind, type Limit, prefixOf, settingNameOf } from "../../policy/limits.ts";
import { topAccounts } from "../../store/budgets.ts";
import { BOT_TARGET, type Values } from "../../store/setting-records.ts";
import { settingsStore } from "../../store/settings.ts";
import { asItHolds, type ChangeParts } from "./change.ts";

const ACCOUNTS_LISTED = 50;

/** Null is no limit. */
export interface BudgetView extends Kind, Pick<Limit, "setting"> {
  max: number | null;
  /** The busiest first. `max` is there if the account has a limit of its own. */
  accounts: { subject: string; used: number; reserved: number; resetsAt: number; max?: number | null | undefined }[];
}

function amountIn(values: Values | undefined, { scope, unit, period }: Kind) {
  const name = limitName(unit, period);
  const limits: Values["today"] = values?.limits?.[scope];
  return (scope === "user" ? values?.today?.[name] : undefined) ?? limits?.[name];
}

/** Each limit that holds for anyone, with those who have used most of it. */
export async function readBudgets({
  id,
  db,
  policy,
}: Pick<ChangeParts, "id" | "db" | "policy">): Promise<BudgetView[]> {
  const entries = (await settingsStore(db, id).limiting()).map(asItHolds);
  const set = new Map(entries.map(({ target, settings }) => [target, settings]));
  const ownOf = ({ scope }: Kind, subject: string) =>
    scope === "user"
      ? set.get(`people/${subject}`)
      : (set.get(`channels/${subject}`) ?? set.get(`channels/${subject.replace(/:[^/]*\//, ":")}`));

  const views = KINDS.map(async (kind) => {
    const prefix = prefixOf(id, kind);
    const configured = policy.limits.find((limit) => prefixOf(id, limit) === prefix);
    const general = amountIn(set.get(BOT_TARGET), kind);
    if (!(general ?? configured) && !entries.some(({ settings }) => amountIn(settings, kind))) return [];
    const accounts = (await topAccounts(db, prefix, ACCOUNTS_LISTED)).map(({ key, endsAt, ...amounts }) => {
      const subject = key.slice(prefix.length);
      const own = amountIn(ownOf(kind, subject), kind);
      return { subject, ...amounts, resetsAt: endsAt.getTime(), max: own === false ? null : own };
    });
    const setting = general === undefined && configured ? configured.setting : settingNameOf(kind);
    return { ...kind, max: (general ?? configured?.max) || null, setting, accounts };
  });
  return (await Promise.all(views)).flat();
}
