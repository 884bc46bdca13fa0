import { EmptyState } from "../../components/empty-state.tsx";
import type { Channel } from "../../protocol.ts";
import { speakerName, useSession } from "../context.ts";
import { CHANNEL_TYPES } from "../place.ts";

export function Welcome({ channel: { type, ref = "", pinnedAgent } }: { channel: Channel }) {
  const session = useSession();
  const subject = type === "issue" || type === "mini-apps" ? `about ${ref}` : "anything";
  const canPick = session.agents.length > 1 && type !== "agent";
  return (
    <EmptyState
      icon={CHANNEL_TYPES[type].icon}
      title={`Ask ${speakerName(session, pinnedAgent)} ${subject}`}
      description={`Every message here gets an answer, which everyone in the workspace can read.${canPick ? " Type @ to pick an agent." : ""}`}
    />
  );
}
