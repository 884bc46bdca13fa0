import { useState } from "react";
import type { Limit } from "../../lib/policy/limits.ts";
import { Button } from "../components/button.tsx";
import { Loaded, useAdmin } from "./data.tsx";
import { count, money } from "./format.ts";
import { Time } from "./labels.tsx";
import { Panel } from "./view.tsx";

const SHOWN_AT_FIRST = 5;

interface Budget extends Limit {
  /** The busiest first. */
  accounts: { subject: string; used: number; reserved: number; resetsAt: number }[];
}

function Accounts({ scope, unit, period, max, setting, accounts }: Budget) {
  const [showsAll, setShowsAll] = useState(false);
  const amount = (value: number) => (unit === "usd" ? money(value) : count(Math.round(value)));
  const each = scope === "user" ? "person" : scope;
  return (
    <div className="budget">
      <h3>
        {amount(max)} {unit !== "usd" && unit} per {period} for each {each} <code className="muted">{setting}</code>
      </h3>
      {accounts[0] ? (
        <>
          <small>
            Starts afresh <Time at={accounts[0].resetsAt} />
          </small>
          <ul>
            {accounts.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map(({ subject, used, reserved }) => (
              <li key={subject}>
                <span className="truncate" title={subject}>
                  {subject}
                </span>
                <progress aria-label={`Used by ${subject}`} value={used} max={max} data-high={used >= 0.9 * max} />
                <span>
                  {amount(used)}
                  {reserved > 0 && <small>{amount(reserved)} reserved</small>}
                </span>
              </li>
            ))}
          </ul>
        </>
      ) : (
        <small>Nothing has been used in this {period}.</small>
      )}
      {accounts.length > SHOWN_AT_FIRST && (
        <Button variant="ghost" size="small" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show the top ${accounts.length}`}
        </Button>
      )}
    </div>
  );
}

export function Budgets() {
  const budgets = useAdmin<{ limits: Budget[] }>("budgets");
  return (
    <Panel title="Budgets" description="Each limit, and who has used most of it.">
      <Loaded from={budgets}>
        {({ limits }) =>
          limits.length ? (
            limits.map((limit) => <Accounts key={limit.setting} {...limit} />)
          ) : (
            <p className="muted">No limit is set.</p>
          )
        }
      </Loaded>
    </Panel>
  );
}
