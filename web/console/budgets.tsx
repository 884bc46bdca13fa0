import { useState } from "react";
import type { SWRResponse } from "swr";
import { Link } from "wouter";
import type { BudgetView } from "../../lib/operate/settings/budgets.ts";
import { Button } from "../components/button.tsx";
import { Loaded, useAdmin } from "./data.tsx";
import { count, money } from "./format.ts";
import { Time } from "./labels.tsx";
import { PersonName, splitSubject, useChannel } from "./names.tsx";
import { settingsLink } from "./settings/api.ts";
import { Panel } from "./view.tsx";

const SHOWN_AT_FIRST = 5;

export const useBudgets = (): SWRResponse<{ limits: BudgetView[] }> => useAdmin<{ limits: BudgetView[] }>("budgets");

/** A person or a channel leads to its settings, where it can be given more room. */
function Subject({ scope, subject }: Pick<BudgetView, "scope"> & { subject: string }) {
  const [adapter, id] = splitSubject(subject);
  const [workspaceId, ...rest] = id.split("/");
  const place = { adapter, workspaceId, channelId: rest.join("/"), isDM: scope !== "channel" };
  const channel = useChannel(place).data;
  if (channel) return <Link href={settingsLink(channel.target, workspaceId)}>#{channel.name}</Link>;
  if (scope !== "user") return subject;
  return (
    <Link href={settingsLink(`people/${subject}`)}>
      <PersonName of={{ adapter, userId: id }} />
    </Link>
  );
}

function Accounts({ scope, unit, period, max, setting, accounts }: BudgetView) {
  const [showsAll, setShowsAll] = useState(false);
  const amount = (value: number) => (unit === "usd" ? money(value) : count(Math.round(value)));
  const each = scope === "user" ? "person" : scope;
  return (
    <div className="budget">
      <h3>
        {max === null
          ? `Own limits on ${unit === "usd" ? "dollars" : unit} per ${period}`
          : `${amount(max)} ${unit === "usd" ? "" : `${unit} `}per ${period} for each ${each}`}{" "}
        <code className="muted">{setting}</code>
      </h3>
      {accounts[0] ? (
        <>
          <small>
            Starts afresh <Time at={accounts[0].resetsAt} />
          </small>
          <ul>
            {accounts
              .slice(0, showsAll ? undefined : SHOWN_AT_FIRST)
              .map(({ subject, used, reserved, max: own = max }) => (
                <li key={subject}>
                  <span className="truncate" title={subject}>
                    <Subject {...{ scope, subject }} />
                  </span>
                  {own === null ? (
                    <span />
                  ) : (
                    <progress aria-label={`Used by ${subject}`} value={used} max={own} data-high={used >= 0.9 * own} />
                  )}
                  <span>
                    {amount(used)}
                    {own !== max && <small>{own === null ? "no limit" : `of ${amount(own)}`}</small>}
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
  const budgets = useBudgets();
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
