import { Hash, LockKeyhole, PanelLeft } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { Button, IconButton } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { EmptyState } from "../components/empty-state.tsx";
import { recall, remember } from "../components/preference.ts";
import { useModule } from "../components/use-module.ts";
import type { ListedChannel, Workspace } from "../protocol.ts";
import { channelsPathOf } from "./api.ts";
import { ChannelPage } from "./channel/page.tsx";
import { useSession } from "./context.ts";
import { Fetched, useFetched } from "./fetched.tsx";
import { NewChannelDialog } from "./new-channel.tsx";
import { addressOf, useQuery } from "./place.ts";
import { Screen } from "./screen.tsx";
import { SettingsDialog } from "./settings.tsx";
import { Sidebar, type WorkspaceDialog } from "./sidebar.tsx";
import { useNarrow } from "./use-narrow.ts";

const loadSearch = () => import("./search.tsx");
const loadPeople = () => import("./people/dialogs.tsx");

export function WorkspacePage() {
  const { workspaces } = useSession();
  const wanted = useQuery().get("workspace");
  const usual = workspaces.find(({ id }) => id === recall("workspace")) ?? workspaces[0];
  const workspace = wanted ? workspaces.find(({ id }) => id === wanted) : usual;
  if (workspace) return <Layout key={workspace.id} workspace={workspace} />;
  return (
    <Screen>
      <EmptyState
        icon={LockKeyhole}
        title="You are not in this workspace"
        description="Ask one of its admins to let you in."
      >
        {usual && <Button onClick={() => navigate(addressOf(usual.id))}>Go to {usual.name}</Button>}
      </EmptyState>
    </Screen>
  );
}

function Layout({ workspace }: { workspace: Workspace }) {
  const list = useFetched<ListedChannel[]>(channelsPathOf(workspace.id));
  const channelId = useQuery().get("channel");
  const people = useModule(loadPeople, useSession().signIn === "invite");
  const isNarrow = useNarrow();
  const [dialog, setDialog] = useState<WorkspaceDialog | "drawer">();
  const search = useModule(loadSearch);
  const close = () => setDialog(undefined);
  const channels = list.data;

  useEffect(() => {
    remember("workspace", workspace.id);
    const memory = `channel.${workspace.id}`;
    if (channelId) return remember(memory, channelId);
    const usual = channels?.find(({ id }) => id === recall(memory)) ?? channels?.[0];
    if (usual) navigate(addressOf(workspace.id, usual.id), { replace: true });
  }, [workspace.id, channelId, channels]);

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setDialog("find");
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const sidebar = <Sidebar workspace={workspace} list={list} channelId={channelId} onDialog={setDialog} />;
  const hasNews = channels?.some(({ id, isUnread, needsDecision }) => id !== channelId && (isUnread || needsDecision));
  const opener = useMemo(
    () =>
      isNarrow && (
        <span className="drawer-opener">
          <IconButton label="Channels" icon={PanelLeft} onClick={() => setDialog("drawer")} />
          {hasNews && <span className="unread" role="img" aria-label="News in another channel" />}
        </span>
      ),
    [isNarrow, hasNews],
  );
  const shared = { workspace, onClose: close };

  return (
    <div className="app">
      {!isNarrow && sidebar}
      {channelId ? (
        <ChannelPage key={channelId} workspace={workspace} channelId={channelId} leading={opener} />
      ) : (
        <main className="channel">
          <header className="channel-header">{opener}</header>
          <Fetched from={list}>
            {({ length }) =>
              length === 0 && (
                <EmptyState
                  icon={Hash}
                  title="No channels yet"
                  description="A channel is one conversation with the bot, which everyone here can join."
                >
                  <Button variant="primary" onClick={() => setDialog("new")}>
                    Create a channel
                  </Button>
                </EmptyState>
              )
            }
          </Fetched>
        </main>
      )}
      {dialog === "drawer" && isNarrow && (
        <Dialog title="Channels" shape="drawer" onClose={close}>
          {sidebar}
        </Dialog>
      )}
      {dialog === "find" && search && <search.SearchDialog {...shared} channels={channels ?? []} />}
      {dialog === "new" && <NewChannelDialog {...shared} onCreated={() => list.mutate()} />}
      {dialog && people && <people.PeopleDialog name={dialog} {...shared} />}
      {dialog === "settings" && <SettingsDialog onClose={close} />}
    </div>
  );
}
