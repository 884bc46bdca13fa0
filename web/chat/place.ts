import { Bot, CircleDot, Hash, LayoutGrid, MessageCircle } from "lucide-react";
import { navigate, useLocationProperty, useSearch } from "wouter/use-browser-location";
import { BASE } from "../components/base.ts";
import type { Channel } from "../protocol.ts";

export const CHANNEL_TYPES = {
  general: { icon: Hash, label: "General", group: "Channels" },
  issue: { icon: CircleDot, label: "Issue", group: "Issues" },
  agent: { icon: Bot, label: "Agent", group: "Agents" },
  "mini-apps": { icon: LayoutGrid, label: "App", group: "Apps" },
};

export const PRIVATE_CHAT = { icon: MessageCircle, label: "Private chat", group: "Private chats" };

export const kindOf = ({ type, isPrivate }: Channel) => (isPrivate ? PRIVATE_CHAT : CHANNEL_TYPES[type]);

export const useQuery = () => new URLSearchParams(useSearch());

/** What a link holds after the #, which reaches no server. */
export const useHash = () => new URLSearchParams(useLocationProperty(() => location.hash).slice(1));

/** Replaced, so that a link's secret does not stay in the browser's history. */
export const leaveHash = (address = location.pathname + location.search) => navigate(address, { replace: true });

/** With a `position`, it leads to that entry. */
export const addressOf = (workspace: string, channel?: string, position?: number) =>
  `${BASE}/chat?${new URLSearchParams({ workspace, ...(channel && { channel }), ...(position && { at: String(position) }) })}`;
