import { CircleAlert } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { navigate } from "wouter/use-browser-location";
import { Button } from "../../components/button.tsx";
import { EmptyState } from "../../components/empty-state.tsx";
import { Loading } from "../../components/loading.tsx";
import { Notice } from "../../components/notice.tsx";
import type { Workspace } from "../../protocol.ts";
import { channelPathOf, channelsPathOf, workspacePathOf } from "../api.ts";
import { refreshList } from "../channel-list.ts";
import { SessionContext, StoreContext, useSession } from "../context.ts";
import { isPanel } from "../frame.ts";
import { addressOf, useQuery } from "../place.ts";
import { ClosePanel } from "../screen.tsx";
import { Header } from "./header.tsx";
import { Input } from "./input.tsx";
import { Log } from "./log.tsx";
import { notify, summaryOf } from "./notify.ts";
import { createChannelStore } from "./store.ts";
import { Todos } from "./todos.tsx";
import { useReading } from "./use-reading.ts";
import { Welcome } from "./welcome.tsx";

interface ChannelPageProps {
  workspace: Workspace;
  channelId: string;
  /** Goes before the channel's name. */
  leading?: ReactNode;
}

/** A channel that was left goes on waiting for its reply, and has to know whether the person has come back to it. */
let pathOnScreen: string | undefined;

/** Key it by the channel. */
export function ChannelPage({ workspace, channelId, leading }: ChannelPageProps) {
  const session = useSession();
  const path = channelPathOf(workspace.id, channelId);
  const [announcement, announce] = useState("");
  const [showsTodos, setShowsTodos] = useState(false);
  const [store] = useState(() =>
    createChannelStore(
      path,
      session,
      (entry, channel) => {
        announce(summaryOf(entry));
        if (pathOnScreen === path && !document.hidden && document.hasFocus()) return;
        notify(entry, channel, () => pathOnScreen !== path && navigate(addressOf(workspace.id, channelId)));
      },
      isPanel ? undefined : () => refreshList(channelsPathOf(workspace.id)),
    ),
  );
  const state = useSyncExternalStore(store.subscribe, store.get);
  const { opened, problem, todos } = state;
  const name = opened?.channel.name;
  const { agents = session.agents } = state;
  const sessionHere = useMemo(() => ({ ...session, agents }), [session, agents]);
  const isOpen = Boolean(opened);
  const position = Number(useQuery().get("at"));
  useReading(store, state);

  useEffect(() => {
    void store.open();
    pathOnScreen = store.path;
    return () => {
      pathOnScreen = undefined;
    };
  }, [store]);

  useEffect(() => {
    if (!isOpen || !position) return;
    if (Number.isSafeInteger(position) && position > 0) void store.showAt(position);
    // So that the same result can be chosen again.
    navigate(addressOf(workspace.id, channelId), { replace: true });
  }, [store, isOpen, position, workspace.id, channelId]);

  // It may have been renamed or deleted, and the sidebar should follow.
  useEffect(() => {
    if (problem || name) refreshList(channelsPathOf(workspace.id));
  }, [problem, name, workspace.id]);

  useEffect(() => {
    document.title = name ? `${name} · ${session.botName}` : session.botName;
  }, [name, session.botName]);

  if (!opened || problem) {
    return (
      <main className="channel">
        <header className="channel-header">
          {leading}
          <span className="channel-title" />
          <ClosePanel />
        </header>
        {problem ? (
          <EmptyState icon={CircleAlert} title="This channel did not open" description={problem}>
            <Button onClick={store.open}>Try again</Button>
            {!isPanel && <Button onClick={() => navigate(addressOf(workspace.id))}>Go to the chat</Button>}
          </EmptyState>
        ) : (
          <Loading />
        )}
      </main>
    );
  }

  const isBusy = state.waiting.length > 0 || state.outbox.length > 0;
  const isEmpty = state.entries.length === 0 && !isBusy && !state.hasOlder && !state.hasNewer;
  return (
    <StoreContext value={store}>
      <SessionContext value={sessionHere}>
        <main className="channel">
          <Header
            workspace={workspace}
            channel={opened.channel}
            leading={leading}
            openTodos={todos.filter(({ done }) => !done).length}
            showsTodos={showsTodos}
            onTodos={setShowsTodos}
          />
          <div className="channel-body">
            <div className="conversation">
              {isEmpty ? <Welcome channel={opened.channel} /> : <Log state={state} />}
              <div className="column dock">
                {(state.isOffline || state.delayed > 0) && (
                  <Notice tone="warning">The connection is lost. Reconnecting…</Notice>
                )}
                <Input workspacePath={workspacePathOf(workspace.id)} {...opened} isBusy={isBusy} />
                {session.notice && <p className="footnote">{session.notice}</p>}
              </div>
            </div>
            {showsTodos && <Todos todos={todos} onClose={() => setShowsTodos(false)} />}
          </div>
          <p className="visually-hidden" aria-live="polite">
            {announcement}
          </p>
        </main>
      </SessionContext>
    </StoreContext>
  );
}
