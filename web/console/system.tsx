import type { ReactNode } from "react";
import useSWR from "swr";
import { Link } from "wouter";
import type { AdapterState, GatewayState, Status } from "../../lib/store/console/views.ts";
import { Badge } from "../components/badge.tsx";
import { BASE } from "../components/base.ts";
import { Notice } from "../components/notice.tsx";
import { Budgets } from "./budgets.tsx";
import { Loaded, useAdmin, useSetup } from "./data.tsx";
import { count } from "./format.ts";
import { Time } from "./labels.tsx";
import { PauseControls, usePauses } from "./pauses.tsx";
import { Facts, Panel, View } from "./view.tsx";

interface Health {
  ok: boolean;
  problem?: string;
  warnings?: string[];
}

/** An unhealthy bot answers 503, with the reason in its body. */
async function readHealth(url: string): Promise<Health> {
  const health = await fetch(BASE + url)
    .then((response) => response.json())
    .catch(() => undefined);
  if (typeof health?.ok !== "boolean") throw new Error("The health check did not answer.");
  return health;
}

const useHealth = () => useSWR("/api/health", readHealth);

/** What an operator should know before anything else. */
export function Trouble() {
  const { problem, warnings = [] } = useHealth().data ?? {};
  const isPaused = usePauses().data?.turns;
  const trouble = problem ?? (isPaused ? "All turns are paused." : warnings[0]);
  if (!trouble) return null;
  return (
    <Notice tone={problem ? "error" : "warning"}>
      {trouble} <Link href="/system">See System</Link>
    </Notice>
  );
}

function HealthReport({ problem, warnings = [] }: Health) {
  if (!problem && !warnings.length) {
    return (
      <p>
        <Badge tone="success">Healthy</Badge> No check has found a problem.
      </p>
    );
  }
  return (
    <>
      {problem && <Notice tone="error">{problem}</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </>
  );
}

const GATEWAY_BADGES: Record<GatewayState["status"], ReactNode> = {
  live: <Badge tone="success">Live</Badge>,
  faulty: <Badge tone="danger">Problem</Badge>,
  silent: <Badge tone="danger">Silent</Badge>,
  unreported: <Badge>Not connected yet</Badge>,
  unknown: <Badge>Unknown</Badge>,
};

function Gateway({ gateway }: Pick<AdapterState, "gateway">) {
  if (!gateway) return <span className="muted">Receives over HTTP, with no socket</span>;
  const { status, problems, aliveAt } = gateway;
  return (
    <div>
      {GATEWAY_BADGES[status]}
      {status === "unknown" && <small>Redis cannot be reached.</small>}
      {problems.map((problem) => (
        <small key={problem}>{problem}</small>
      ))}
      {aliveAt && (
        <small>
          Last heartbeat <Time at={aliveAt} />
        </small>
      )}
    </div>
  );
}

export function SystemView() {
  const health = useHealth();
  const status = useAdmin<Status>("console/status");
  const setup = useSetup();
  return (
    <View title="System" description="Health, the gateway, pauses and budgets.">
      <div className="halves">
        <Panel title="Health">
          <Loaded from={health}>{(report) => <HealthReport {...report} />}</Loaded>
          {status.data && (
            <Facts
              facts={{
                Running: count(status.data.running),
                Queued: count(status.data.queued),
                "Queued since": status.data.oldestQueuedAt && <Time at={status.data.oldestQueuedAt} />,
                "Open approvals": count(status.data.openRequests),
                "DM text": setup && (setup.showsDMs ? "Shown" : "Hidden"),
                Bot: setup?.bot,
              }}
            />
          )}
        </Panel>
        <Panel title="Gateway">
          <Loaded from={status}>
            {({ adapters }) => (
              <ul className="rows">
                {adapters.map(({ name, gateway }) => (
                  <li key={name}>
                    <strong>{name}</strong>
                    <Gateway gateway={gateway} />
                  </li>
                ))}
                {!adapters.length && <li className="muted">No adapter is on.</li>}
              </ul>
            )}
          </Loaded>
        </Panel>
      </div>
      <PauseControls />
      <Budgets />
    </View>
  );
}
