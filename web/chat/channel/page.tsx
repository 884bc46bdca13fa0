import { CircleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import { mutate } from "swr";
import { navigate } from "wouter/use-browser-location";
import { Button } from "../../components/button.tsx";
import { EmptyState } from "../../components/empty-state.tsx";
import { Loading } from "../../components/loading.tsx";
import { Notice } from "../../components/notice.tsx";
import type { Workspace } from "../../protocol.ts";
import { channelPathOf, channelsPathOf, workspacePathOf } from "../api.ts";
import { StoreContext, useSession } from "../context.ts";
import { addressOf } from "../place.ts";
import { ClosePanel } from "../screen.tsx";
import { Header } from "./header.tsx";
import { Input } from "./input.tsx";
import { Log } from "./log.tsx";
import { notify, summaryOf } from "./notify.ts";
import { createChannelStore } from "./store.ts";
import { Todos } from "./todos.tsx";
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
    createChannelStore(path, session, (entry, channel) => {
      announce(summaryOf(entry));
      if (pathOnScreen === path && !document.hidden && document.hasFocus()) return;
      notify(entry, channel, () => pathOnScreen !== path && navigate(addressOf(workspace.id, channelId)));
    }),
  );
  const state = useSyncExternalStore(store.subscribe, store.get);
  const { opened, problem, todos } = state;
  const name = opened?.channel.name;

  useEffect(() => {
    void store.open();
    pathOnScreen = store.path;
    return () => {
      pathOnScreen = undefined;
    };
  }, [store]);

  // It may have been deleted, and should then leave the sidebar.
  useEffect(() => {
    if (problem) void mutate(channelsPathOf(workspace.id));
  }, [problem, workspace.id]);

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
    </StoreContext>
  );
}
