import { Bot, ChevronDown, ListChecks, Pin } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Menu, MenuChoices } from "../../components/menu.tsx";
import type { Channel, Workspace } from "../../protocol.ts";
import { agentName, useSession, useStore } from "../context.ts";
import { kindOf } from "../place.ts";
import { ClosePanel } from "../screen.tsx";
import { report } from "../toast.tsx";
import { ChannelMenu } from "./channel-menu.tsx";

interface HeaderProps {
  workspace: Workspace;
  channel: Channel;
  leading: ReactNode;
  openTodos: number;
  showsTodos: boolean;
  onTodos(isShown: boolean): void;
}

export const Header = memo(function Header({
  workspace,
  channel,
  leading,
  openTodos,
  showsTodos,
  onTodos,
}: HeaderProps) {
  const { agents } = useSession();
  const { type, name, ref, isPrivate } = channel;
  const Icon = kindOf(channel).icon;
  return (
    <header className="channel-header">
      {leading}
      <div className="channel-title">
        <Icon />
        <h1 className="truncate">{name}</h1>
        {isPrivate && <Badge>Private</Badge>}
        {ref && ref !== name && type !== "agent" && (
          <Badge>
            <span className="truncate">{ref}</span>
          </Badge>
        )}
      </div>
      {agents.length > 1 && type !== "agent" && <AgentMenu pinned={channel.pinnedAgent} />}
      {!isPrivate && (
        <Button
          variant="ghost"
          icon={ListChecks}
          className="header-button"
          aria-pressed={showsTodos}
          onClick={() => onTodos(!showsTodos)}
        >
          <span className="wide-only">To-dos</span> {openTodos > 0 && <Badge>{openTodos}</Badge>}
        </Button>
      )}
      <ChannelMenu workspace={workspace} channel={channel} />
      <ClosePanel />
    </header>
  );
});

function AgentMenu({ pinned }: { pinned: string | undefined }) {
  const session = useSession();
  const store = useStore();
  const label = pinned ? agentName(session, pinned) : "Default agent";
  return (
    <Menu
      trigger={
        <Button
          variant="ghost"
          icon={pinned ? Pin : Bot}
          className="header-button"
          aria-label={`Pinned agent: ${label}`}
        >
          <span className="truncate wide-only">{label}</span>
          <ChevronDown />
        </Button>
      }
    >
      <MenuChoices
        label="Who answers in this channel"
        options={[
          { value: "", label: "Default agent" },
          ...session.agents.map(({ key, name, description }) => ({ value: key, label: name, hint: description })),
        ]}
        value={pinned ?? ""}
        onChange={(key) => store.change({ pinnedAgent: key || null }).catch(report)}
      />
    </Menu>
  );
}
