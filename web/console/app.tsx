import { Compass } from "lucide-react";
import { SWRConfig, type SWRConfiguration } from "swr";
import { Route, Router, Switch } from "wouter";
import { BASE } from "../components/base.ts";
import { ApprovalsView, AuditView } from "./audit.tsx";
import { FeedbackView } from "./feedback.tsx";
import { Navigation } from "./navigation.tsx";
import { OverviewView } from "./overview.tsx";
import { ReplayView } from "./replay/view.tsx";
import { useSession } from "./session.ts";
import { SettingsView } from "./settings/index.tsx";
import { SignIn } from "./sign-in.tsx";
import { SystemView } from "./system.tsx";
import { FailuresView, TurnsView } from "./turns.tsx";
import { Empty, View } from "./view.tsx";
import { TurnView, WhyView } from "./why.tsx";

// Nothing polls for good, so a forgotten tab lets Postgres sleep. Signing out drops all that was read.
const READING: SWRConfiguration = { provider: () => new Map(), shouldRetryOnError: false, dedupingInterval: 200 };

export function App() {
  const session = useSession();
  if (session !== "in") return <SignIn hasExpired={session === "expired"} />;
  return (
    <SWRConfig value={READING}>
      <Router base={`${BASE}/console`}>
        <div className="console">
          <Navigation />
          <Switch>
            <Route path="/" component={OverviewView} />
            <Route path="/feedback" component={FeedbackView} />
            <Route path="/why" component={WhyView} />
            <Route path="/turns" component={TurnsView} />
            <Route path="/turns/:reference" component={TurnView} />
            <Route path="/failures" component={FailuresView} />
            <Route path="/replay" component={ReplayView} />
            <Route path="/approvals" component={ApprovalsView} />
            <Route path="/audit" component={AuditView} />
            <Route path="/settings" component={SettingsView} />
            <Route path="/system" component={SystemView} />
            <Route>
              <View title="Not found">
                <Empty icon={Compass} title="There is no such page" description="Choose one from the navigation." />
              </View>
            </Route>
          </Switch>
        </div>
      </Router>
    </SWRConfig>
  );
}
