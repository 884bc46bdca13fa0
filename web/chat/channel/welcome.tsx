import { EmptyState } from "../../components/empty-state.tsx";
import type { Channel } from "../../protocol.ts";
import { speakerName, useSession } from "../context.ts";
import { kindOf } from "../place.ts";

export function Welcome({ channel }: { channel: Channel }) {
  const { type, ref = "", pinnedAgent, isPrivate } = channel;
  const session = useSession();
  const subject = type === "issue" || type === "mini-apps" ? `about ${ref}` : "anything";
  const canPick = session.agents.length > 1 && type !== "agent";
  const readers = isPrivate
    ? "Nobody else in the workspace can read this chat, not even its admins."
    : "Every message here gets an answer, which everyone in the workspace can read.";
  return (
    <EmptyState
      icon={kindOf(channel).icon}
      title={`Ask ${speakerName(session, pinnedAgent)} ${subject}`}
      description={`${readers}${canPick ? " Type @ to pick an agent." : ""}`}
    />
  );
}
