import {
  ChevronDown,
  ChevronsUpDown,
  ChevronUp,
  FlaskConical,
  Hand,
  LogOut,
  MonitorSmartphone,
  Pencil,
  Plus,
  Search,
  Settings,
  SquarePen,
  UserPlus,
  Users,
} from "lucide-react";
import { useState } from "react";
import type { SWRResponse } from "swr";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { Avatar } from "../components/avatar.tsx";
import { IconButton } from "../components/button.tsx";
import { Logo } from "../components/logo.tsx";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "../components/menu.tsx";
import type { Channel, ListedChannel, Workspace } from "../protocol.ts";
import { type ApiError, channelsPathOf, request } from "./api.ts";
import { useSession } from "./context.ts";
import { Fetched } from "./fetched.tsx";
import type { PeopleDialogName } from "./people/dialogs.tsx";
import { addressOf, CHANNEL_TYPES, kindOf, PRIVATE_CHAT } from "./place.ts";
import { report } from "./toast.tsx";

export type WorkspaceDialog = "find" | "new" | "settings" | PeopleDialogName;

const FIND_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K";

/** More would push the channels out of sight. */
const CHATS_SHOWN = 5;

interface SidebarProps {
  workspace: Workspace;
  list: SWRResponse<ListedChannel[], ApiError>;
  channelId: string | null;
  /** Also closes the drawer that holds the sidebar on a phone. */
  onDialog(dialog: WorkspaceDialog | undefined): void;
}

export function Sidebar({ workspace, list, channelId, onDialog }: SidebarProps) {
  const { user, workspaces, signIn } = useSession();
  const hasInvites = signIn === "invite";

  async function newChat() {
    const { id } = await request<Channel>("POST", channelsPathOf(workspace.id), { isPrivate: true });
    void list.mutate();
    navigate(addressOf(workspace.id, id));
    onDialog(undefined);
  }

  const groups = (channels: ListedChannel[]) =>
    [PRIVATE_CHAT, ...Object.values(CHANNEL_TYPES)].map((kind) => (
      <Group
        key={kind.group}
        title={kind.group}
        channels={channels.filter((channel) => kindOf(channel) === kind)}
        foldsAbove={kind === PRIVATE_CHAT ? CHATS_SHOWN : Infinity}
        workspaceId={workspace.id}
        openId={channelId}
        onChosen={() => onDialog(undefined)}
      />
    ));

  return (
    <nav className="sidebar" aria-label="Workspace">
      <Menu
        align="start"
        trigger={
          <button type="button" className="sidebar-row switcher" aria-label={`Workspace: ${workspace.name}`}>
            <Logo />
            <strong className="truncate">{workspace.name}</strong>
            <ChevronsUpDown />
          </button>
        }
      >
        <MenuChoices
          label="Workspaces"
          options={workspaces.map(({ id, name }) => ({ value: id, label: name }))}
          value={workspace.id}
          onChange={(id) => navigate(addressOf(id))}
        />
        {hasInvites && (
          <>
            <MenuSeparator />
            {workspace.role === "admin" && (
              <MenuItem icon={UserPlus} onSelect={() => onDialog("invite")}>
                Invite people
              </MenuItem>
            )}
            <MenuItem icon={Users} onSelect={() => onDialog("members")}>
              Members
            </MenuItem>
            {workspace.role === "admin" && (
              <MenuItem icon={Pencil} onSelect={() => onDialog("rename-workspace")}>
                Rename workspace
              </MenuItem>
            )}
            <MenuSeparator />
            <MenuItem icon={MonitorSmartphone} onSelect={() => onDialog("devices")}>
              Your devices
            </MenuItem>
            <MenuItem icon={LogOut} onSelect={() => onDialog("sign-out")}>
              Sign out
            </MenuItem>
          </>
        )}
      </Menu>
      <button type="button" className="sidebar-row" onClick={() => newChat().catch(report)}>
        <SquarePen />
        New private chat
      </button>
      <button type="button" className="sidebar-row" onClick={() => onDialog("find")}>
        <Search />
        Search
        <kbd>{FIND_KEYS}</kbd>
      </button>
      <button type="button" className="sidebar-row" onClick={() => onDialog("new")}>
        <Plus />
        New channel
      </button>
      <div className="sidebar-channels">
        <Fetched from={list}>{groups}</Fetched>
      </div>
      {signIn === "local" && (
        <a className="sidebar-row" href="/playground">
          <FlaskConical />
          Playground
        </a>
      )}
      <div className="sidebar-person">
        <Avatar name={user.name} id={user.id} />
        <span className="truncate">{user.name}</span>
        <IconButton label="Settings" icon={Settings} onClick={() => onDialog("settings")} />
      </div>
    </nav>
  );
}

interface GroupProps {
  title: string;
  channels: ListedChannel[];
  foldsAbove: number;
  workspaceId: string;
  openId: string | null;
  onChosen(): void;
}

function Group({ title, channels, foldsAbove, workspaceId, openId, onChosen }: GroupProps) {
  const [showsAll, setShowsAll] = useState(false);
  if (channels.length === 0) return null;
  const few = channels.filter(
    (each, at) => at < foldsAbove || each.id === openId || each.isUnread || each.needsDecision,
  );
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {(showsAll ? channels : few).map((channel) => {
        const { icon: Icon } = kindOf(channel);
        const isOpen = channel.id === openId;
        const isUnread = channel.isUnread && !isOpen;
        return (
          <Link
            key={channel.id}
            className="sidebar-row"
            href={addressOf(workspaceId, channel.id)}
            aria-current={isOpen ? "page" : undefined}
            data-unread={isUnread || undefined}
            onClick={onChosen}
          >
            <Icon />
            <span className="truncate">{channel.name}</span>
            {channel.needsDecision && <Hand className="needs-decision" role="img" aria-label="Waits for a decision" />}
            {isUnread && <span className="unread" role="img" aria-label="Unread" />}
          </Link>
        );
      })}
      {few.length < channels.length && (
        <button type="button" className="sidebar-row" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? <ChevronUp /> : <ChevronDown />}
          {showsAll ? "Show fewer" : `Show ${channels.length - few.length} more`}
        </button>
      )}
    </section>
  );
}
