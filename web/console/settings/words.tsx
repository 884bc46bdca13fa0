import type { Difference, Entry, Leaf } from "../../../lib/store/setting-records.ts";
import { Notice } from "../../components/notice.tsx";
import { count, sentenceCase } from "../format.ts";
import { ChannelName, PersonName, splitSubject } from "../names.tsx";

const LABELS: Record<string, string> = {
  instructions: "Added instructions",
  agent: "Default agent",
  model: "Model",
  autoRespond: "Answer every new post",
};

/** `isShared`: it is one of the bot's, which hold for each person or channel. */
export function labelOf(name: string, isShared = false): string {
  const [, scope, unit, period = ""] = /^(?:limits\.)?(\w+)\.(\w+)Per(\w+)$/.exec(name) ?? [];
  if (!unit) return LABELS[name] ?? name;
  const amount = `${unit === "usd" ? "Dollars" : sentenceCase(unit)} per ${period.toLowerCase()}`;
  if (scope === "today") return `${amount}, today only`;
  return isShared ? `${amount} for each ${scope === "user" ? "person" : scope}` : amount;
}

export function wordsFor(name: string, value: Leaf): string {
  if (value === null) return "Not set";
  if (typeof value === "boolean") return name !== "autoRespond" ? "No limit" : value ? "On" : "Off";
  return typeof value === "number" && Number.isInteger(value) ? count(value) : String(value);
}

export function TargetName({ target, workspaceId }: Pick<Entry, "target" | "workspaceId">) {
  if (target === "bot") return "The whole bot";
  const [adapter, id] = splitSubject(target.slice(target.indexOf("/") + 1));
  if (target.startsWith("people/")) return <PersonName of={{ adapter, userId: id }} />;
  const channelId = workspaceId && id.startsWith(`${workspaceId}/`) ? id.slice(workspaceId.length + 1) : id;
  return <ChannelName of={{ adapter, workspaceId, channelId }} />;
}

export function Differences({ of, isShared }: { of: Difference[]; isShared: boolean }) {
  return of.map(({ name, before, after }) => (
    <span className="difference" key={name}>
      <b>{labelOf(name, isShared)}</b>
      {before !== null && <del>{wordsFor(name, before)}</del>}
      {after === null ? <span className="muted">Removed</span> : <ins>{wordsFor(name, after)}</ins>}
    </span>
  ));
}

export function Clashes(props: Parameters<typeof Differences>[0]) {
  return (
    <Notice tone="error">
      Nothing was saved, as someone else has changed this meanwhile. Save again to replace their change with yours.
      <Differences {...props} />
    </Notice>
  );
}
