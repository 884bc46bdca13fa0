import { CloudOff } from "lucide-react";
import { useEffect } from "react";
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
import { Refused } from "./people/refused.tsx";
import { SignedOut } from "./people/signed-out.tsx";
import { useHash } from "./place.ts";
import { Screen } from "./screen.tsx";
import { Toast } from "./toast.tsx";
import { WorkspacePage } from "./workspace.tsx";

export const App = () => (
  <>
    <Content />
    <Toast />
  </>
);

function Content() {
  const { data: session, error, mutate: reload } = useFetched<Session>(SESSION_PATH);
  const hash = useHash();
  const [invite, refused] = [hash.get("invite"), hash.get("refused")];
  const isSignedOut = error?.status === 401;

  useEffect(() => {
    access.onLost = reload;
  }, [reload]);

  if (!session && !error)
    return (
      <Screen>
        <Loading />
      </Screen>
    );
  if (invite) return <Join key={invite} invite={invite} known={isSignedOut ? undefined : session} reload={reload} />;
  if (refused) return <Refused why={refused} />;
  if (isSignedOut) return <SignedOut wasIn={Boolean(session)} sentence={error.message} onRetry={() => reload()} />;
  if (!session) {
    return (
      <Screen>
        <EmptyState icon={CloudOff} title="The chat did not load" description={error?.message ?? ""}>
          <Button onClick={() => reload()}>Try again</Button>
        </EmptyState>
      </Screen>
    );
  }
  return <SessionContext value={session}>{isPanel ? <Panel /> : <WorkspacePage />}</SessionContext>;
}
