import { ListTree, RotateCw } from "lucide-react";
import { memo, useState } from "react";
import type { ReplyPart, Trace } from "../../../lib/contract/reply.ts";
import { Badge } from "../../components/badge.tsx";
import { IconButton } from "../../components/button.tsx";
import { CopyButton } from "../../components/copy-button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Markdown } from "../../components/markdown.tsx";
import { Message } from "../../components/message.tsx";
import { stepsIn } from "../../parts.ts";
import type { Entry } from "../../protocol.ts";
import { isUnfinished, type Live, type ReplyEntry } from "../channel/store.ts";
import { speakerName, useSession, useStore } from "../context.ts";
import { Fetched, useFetched } from "../fetched.tsx";
import type { Format } from "../settings.tsx";
import { Files } from "./files.tsx";
import { Failed, Parts, Quote, Reasoning, Usage, waitsForJobs } from "./parts.tsx";
import { useRating } from "./rating.tsx";
import { Sources } from "./sources.tsx";
import { usePress } from "./use-press.ts";

export interface RowProps<Kind extends Entry = Entry> {
  entry: Kind;
  previous: Entry | undefined;
  live: Live | undefined;
  isLast: boolean;
  /** It waits behind another message, or has joined that one's answer. */
  isQueued?: boolean;
  format: Format;
  showsTime: boolean;
}

const STATUS_BADGES = {
  pending: undefined,
  streaming: undefined,
  completed: undefined,
  waiting_for_user: <Badge tone="warning">Waiting for a decision</Badge>,
  error: <Badge tone="danger">Failed</Badge>,
};

const WAITS_FOR_JOB = <Badge tone="neutral">Waiting for a job</Badge>;

const partOf = <Type extends ReplyPart["type"]>(parts: ReplyPart[], type: Type) =>
  parts.find((part): part is Extract<ReplyPart, { type: Type }> => part.type === type);

export const Working = ({ label = "Thinking…" }: { label?: string }) => <p className="working">{label}</p>;

export function Reply({ entry, previous, live, isLast, format, showsTime }: RowProps<ReplyEntry>) {
  const session = useSession();
  const { parts, status } = entry;
  const gained = live?.revision === entry.revision ? live : undefined;
  const text = entry.text + (gained?.text ?? "");
  const thinking = entry.thinking + (gained?.thinking ?? "");
  const isRunning = isUnfinished(entry);
  const question = partOf(parts, "user_message");
  const failure = partOf(parts, "error");
  const running = partOf(parts, "chain")?.steps.findLast((step) => step.type === "tool" && step.status === "running");
  const showsActivity = format !== "compact" && (running || thinking);

  return (
    <Message
      author={speakerName(session, entry.agent)}
      isBot
      sentAt={showsTime ? entry.at : undefined}
      streaming={isRunning}
      note={status === "waiting_for_user" && waitsForJobs(parts) ? WAITS_FOR_JOB : STATUS_BADGES[status]}
    >
      {question && previous && previous.id !== entry.answers && <Quote {...question} />}
      <Parts parts={failure ? parts.filter((part) => part !== failure) : parts} format={format} />
      {thinking && format !== "compact" && (
        <Reasoning text={thinking} isStreaming={isRunning && !text} format={format} />
      )}
      {failure ? (
        <Failed reference={failure.reference} text={text} />
      ) : (
        text && <Markdown text={text} isStreaming={isRunning} />
      )}
      {isRunning && !text && !showsActivity && (
        <Working label={running?.type === "tool" ? `${running.displayName}…` : entry.delay} />
      )}
      <Files files={entry.artifacts} folder="artifacts" />
      {format !== "compact" && <Sources parts={parts} />}
      {status === "waiting_for_user" && (
        <div className="actions" data-shown={false}>
          <CopyReply entry={entry} />
        </div>
      )}
      {!isRunning && status !== "waiting_for_user" && (
        <Actions
          entry={entry}
          isShown={isLast || status === "error" || format === "detailed"}
          showsUsage={format === "detailed"}
        />
      )}
    </Message>
  );
}

/** With what was written before and between its tool calls. */
function CopyReply({ entry: { parts, text } }: { entry: ReplyEntry }) {
  const earlier = stepsIn(parts).map((step) => (step.type === "text" ? step.text.trim() : ""));
  const whole = [...earlier, text].filter(Boolean).join("\n\n");
  return whole && <CopyButton label="Copy reply" text={whole} />;
}

const Actions = memo(function Actions({
  entry,
  isShown,
  showsUsage,
}: {
  entry: ReplyEntry;
  isShown: boolean;
  showsUsage: boolean;
}) {
  const { agents } = useSession();
  const store = useStore();
  const [showsTrace, setShowsTrace] = useState(false);
  const usage = partOf(entry.parts, "context");
  const { thumbs, form } = useRating(entry);
  const { isResting, press } = usePress();

  async function retry() {
    const asked = store.get().entries.find(({ id }) => id === entry.answers);
    const text = asked?.text ?? partOf(entry.parts, "user_message")?.text;
    if (text === undefined) throw new Error("The question is no longer here. Write it again.");
    const agent = agents.find(({ key }) => key === entry.agent)?.key;
    await store.send({ text, files: asked?.kind === "message" ? asked.files : [], agent, retries: entry.answers });
  }

  return (
    <>
      <div className="actions" data-shown={isShown || Boolean(form)}>
        <CopyReply entry={entry} />
        {thumbs}
        <IconButton label="Retry" icon={RotateCw} size="small" aria-disabled={isResting} onClick={() => press(retry)} />
        <IconButton label="Show trace" icon={ListTree} size="small" onClick={() => setShowsTrace(true)} />
        {showsUsage && usage && <Usage {...usage} />}
        {showsTrace && <TraceDialog reference={entry.reference} onClose={() => setShowsTrace(false)} />}
      </div>
      {form}
    </>
  );
});

function TraceDialog({ reference, onClose }: { reference: string; onClose(): void }) {
  const trace = useFetched<Trace>(`${useStore().path}/traces/${encodeURIComponent(reference)}`);
  return (
    <Dialog title="Trace" description={`Reference ${reference}`} shape="wide" onClose={onClose}>
      <Fetched from={trace}>
        {({ parts, artifacts }) => {
          const [question, usage] = [partOf(parts, "user_message"), partOf(parts, "context")];
          return (
            <div className="message-main">
              {question && <Quote {...question} isWhole />}
              <Parts parts={parts} format="detailed" />
              <Files files={artifacts} folder="artifacts" />
              <Sources parts={parts} />
              {usage && <Usage {...usage} />}
            </div>
          );
        }}
      </Fetched>
    </Dialog>
  );
}
