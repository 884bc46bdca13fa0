import { ChevronsUpDown, FlaskConical, LogOut, Plus, Search, Settings, UserPlus, Users } from "lucide-react";
import type { SWRResponse } from "swr";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { Avatar } from "../components/avatar.tsx";
import { IconButton } from "../components/button.tsx";
import { Logo } from "../components/logo.tsx";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "../components/menu.tsx";
import type { Channel, Workspace } from "../protocol.ts";
import type { ApiError } from "./api.ts";
import { useSession } from "./context.ts";
import { Fetched } from "./fetched.tsx";
import { addressOf, CHANNEL_TYPES } from "./place.ts";

export type WorkspaceDialog = "find" | "new" | "invite" | "members" | "settings" | "sign-out";

const FIND_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K";

interface SidebarProps {
  workspace: Workspace;
  list: SWRResponse<Channel[], ApiError>;
  channelId: string | null;
  /** Also closes the drawer that holds the sidebar on a phone. */
  onDialog(dialog: WorkspaceDialog | undefined): void;
}

export function Sidebar({ workspace, list, channelId, onDialog }: SidebarProps) {
  const { user, workspaces, signIn } = useSession();
  const hasInvites = signIn === "invite";

  const group = (channels: Channel[], [type, { icon: Icon, group: title }]: [string, typeof CHANNEL_TYPES.general]) => {
    const members = channels.filter((channel) => channel.type === type);
    return (
      members.length > 0 && (
        <section key={type}>
          <h2>{title}</h2>
          {members.map(({ id, name }) => (
            <Link
              key={id}
              className="sidebar-row"
              href={addressOf(workspace.id, id)}
              aria-current={id === channelId ? "page" : undefined}
              onClick={() => onDialog(undefined)}
            >
              <Icon />
              <span className="truncate">{name}</span>
            </Link>
          ))}
        </section>
      )
    );
  };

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
            <MenuItem icon={LogOut} onSelect={() => onDialog("sign-out")}>
              Sign out
            </MenuItem>
          </>
        )}
      </Menu>
      <button type="button" className="sidebar-row" onClick={() => onDialog("find")}>
        <Search />
        Find a channel
        <kbd>{FIND_KEYS}</kbd>
      </button>
      <button type="button" className="sidebar-row" onClick={() => onDialog("new")}>
        <Plus />
        New channel
      </button>
      <div className="sidebar-channels">
        <Fetched from={list}>
          {(channels) => Object.entries(CHANNEL_TYPES).map((type) => group(channels, type))}
        </Fetched>
      </div>
      {signIn === "local" && (
        <a className="sidebar-row" href="/playground">
          <FlaskConical />
          Playground
        </a>
      )}
      <div className="sidebar-person">
        <Avatar name={user.name} />
        <span className="truncate">{user.name}</span>
        <IconButton label="Settings" icon={Settings} onClick={() => onDialog("settings")} />
      </div>
    </nav>
  );
}
