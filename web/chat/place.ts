import { Bot, CircleDot, Hash, LayoutGrid } from "lucide-react";
import { useSearch } from "wouter/use-browser-location";
import { BASE } from "../components/base.ts";

export const CHANNEL_TYPES = {
  general: { icon: Hash, label: "General", group: "Channels" },
  issue: { icon: CircleDot, label: "Issue", group: "Issues" },
  agent: { icon: Bot, label: "Agent", group: "Agents" },
  "mini-apps": { icon: LayoutGrid, label: "App", group: "Apps" },
};

export const useQuery = () => new URLSearchParams(useSearch());

export const addressOf = (workspace: string, channel?: string) =>
  `${BASE}/chat?${new URLSearchParams({ workspace, ...(channel && { channel }) })}`;
