import { CloudOff, LockKeyhole } from "lucide-react";
import { useEffect } from "react";
import { useLocationProperty } from "wouter/use-browser-location";
import { Button } from "../components/button.tsx";
import { EmptyState } from "../components/empty-state.tsx";
import { Loading } from "../components/loading.tsx";
import type { Session } from "../protocol.ts";
import { access, SESSION_PATH } from "./api.ts";
import { SessionContext } from "./context.ts";
import { useFetched } from "./fetched.tsx";
import { isPanel } from "./frame.ts";
import { Panel } from "./panel.tsx";
import { Join } from "./people/join.tsx";
import { Screen } from "./screen.tsx";
import { Toast } from "./toast.tsx";
import { WorkspacePage } from "./workspace.tsx";

export function App() {
  const { data: session, error, mutate: reload } = useFetched<Session>(SESSION_PATH);
  const invite = useLocationProperty(() => new URLSearchParams(location.hash.slice(1)).get("invite") ?? "");
  const isSignedOut = error?.status === 401;

  useEffect(() => {
    access.onLost = reload;
  }, [reload]);

  const retry = <Button onClick={() => reload()}>Try again</Button>;

  if (!session && !error)
    return (
      <Screen>
        <Loading />
      </Screen>
    );
  if (invite) return <Join invite={invite} known={isSignedOut ? undefined : session} reload={reload} />;
  if (isSignedOut) {
    return (
      <Screen>
        <EmptyState
          icon={LockKeyhole}
          title={session ? "You are signed out" : "This chat is private"}
          description={error.message}
        >
          {retry}
        </EmptyState>
      </Screen>
    );
  }
  if (!session) {
    return (
      <Screen>
        <EmptyState icon={CloudOff} title="The chat did not load" description={error?.message ?? ""}>
          {retry}
        </EmptyState>
      </Screen>
    );
  }
  return (
    <SessionContext value={session}>
      {isPanel ? <Panel /> : <WorkspacePage />}
      <Toast />
    </SessionContext>
  );
}
