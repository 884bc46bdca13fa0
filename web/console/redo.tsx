import { Check, RotateCw, Send } from "lucide-react";
import { useState } from "react";
import type { StoryTurn } from "../../lib/operate/why/story.ts";
import { request } from "../chat/api.ts";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/notice.tsx";
import { Confirm } from "./confirm.tsx";

const WAYS = {
  resend: {
    label: "Resend",
    icon: Send,
    effect: "The stored answer is posted again where it was asked for. No model is called.",
  },
  rerun: {
    label: "Run again",
    icon: RotateCw,
    effect: "The agent takes the message up afresh, and its answer is posted in the conversation.",
  },
  dismiss: {
    label: "Mark as dealt with",
    icon: Check,
    effect: "It leaves the list of failures. Nothing is sent.",
  },
};

export function Redo({ turn, onDone }: { turn: StoryTurn; onDone(summary: string): void }) {
  const [way, setWay] = useState<keyof typeof WAYS>();
  const isOpenFailure = ["failed", "undeliverable"].includes(turn.status) && !turn.dealtWithBy;
  const may = { resend: turn.canResend, rerun: turn.canRerun, dismiss: isOpenFailure };
  const offered = (["resend", "rerun", "dismiss"] as const).filter((each) => may[each]);
  const received = way === "dismiss" ? undefined : turn.received;
  const risks = way === "rerun" ? turn.sideEffects?.join(", ") : undefined;
  const isForced = Boolean(risks || received?.needsForce);
  async function redo() {
    const path = `/api/admin/turns/${encodeURIComponent(turn.reference)}/${way}${isForced ? "?force=true" : ""}`;
    onDone((await request<{ summary: string }>("POST", path)).summary);
  }
  return (
    <>
      {offered.map((each) => (
        <Button key={each} icon={WAYS[each].icon} onClick={() => setWay(each)}>
          {WAYS[each].label}
        </Button>
      ))}
      {way && (
        <Confirm {...WAYS[way]} isRisky={isForced} act={redo} onClose={() => setWay(undefined)}>
          {received && <Notice tone={received.needsForce ? "warning" : "info"}>{received.sentence}</Notice>}
          {risks && (
            <Notice tone="warning">These tools had already run, or may have, and could run again: {risks}.</Notice>
          )}
        </Confirm>
      )}
    </>
  );
}
