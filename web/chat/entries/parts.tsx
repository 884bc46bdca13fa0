import { Ban, Bot, Brain, Check, CircleAlert, CornerDownRight, LoaderCircle, SquareTerminal } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { ChainStep, ReplyPart } from "../../../lib/contract/reply.ts";
import { Code } from "../../components/code.tsx";
import { Markdown } from "../../components/markdown.tsx";
import { agentName, useSession } from "../context.ts";
import type { Format } from "../settings.tsx";
import { Fold } from "./fold.tsx";
import { Approval, Job, type Part, Question } from "./requests.tsx";
import { ToolDetail } from "./tool-detail.tsx";

const STEP_STATES = {
  running: { icon: LoaderCircle, word: "Running" },
  done: { icon: Check, word: "Done" },
  error: { icon: CircleAlert, word: "Failed" },
  denied: { icon: Ban, word: "Denied" },
  other: { icon: Ban, word: "Not run" },
};

const isRequest = (part: ReplyPart) => ["confirmation", "ask_user_question", "job"].includes(part.type);

/** A delegate's requests are shown beside its work and not inside it, so that none is hidden in a fold. */
const requestsIn = (parts: ReplyPart[]): ReplyPart[] =>
  parts.flatMap((part) => (part.type === "subagent" ? requestsIn(part.parts) : isRequest(part) ? [part] : []));

/** Nobody has anything to decide. */
export const waitsForJobs = (parts: ReplyPart[]): boolean =>
  requestsIn(parts).every((part) => part.type === "job" || ("status" in part && part.status !== "open"));

/** The question, the sources and the token counts frame a reply, so it places those itself. */
export const Parts = memo(function Parts({ parts, format }: { parts: ReplyPart[]; format: Format }): ReactNode {
  return parts.map((part, index) => (
    <PartView key={"requestId" in part ? part.requestId : `${part.type}${index}`} part={part} format={format} />
  ));
});

function PartView({ part, format }: { part: ReplyPart; format: Format }): ReactNode {
  const showsWork = format !== "compact";
  switch (part.type) {
    case "user_message":
    case "source":
    case "context":
      return null;
    case "text":
      return <Markdown text={part.text} />;
    case "reasoning":
      return showsWork && <Reasoning text={part.text} isStreaming={part.state === "streaming"} format={format} />;
    case "chain":
      return showsWork && <Chain steps={part.steps} />;
    case "terminal":
      return showsWork && <Terminal {...part} format={format} />;
    case "subagent":
      return (
        <>
          {showsWork && <Subagent {...part} format={format} />}
          <Parts parts={requestsIn(part.parts)} format={format} />
        </>
      );
    case "confirmation":
      return <Approval {...part} />;
    case "ask_user_question":
      return <Question {...part} />;
    case "job":
      return <Job {...part} />;
    case "error":
      return <Failed reference={part.reference} />;
  }
}

export function Failed({ reference, text }: { reference: string; text?: string }) {
  return (
    <div className="notice" data-tone="error">
      <CircleAlert />
      <div>
        <Markdown text={text || "This reply could not be finished."} />
        {!text?.includes(reference) && <p>Reference: {reference}</p>}
      </div>
    </div>
  );
}

export function Quote({ sender, text, isWhole }: Part<"user_message"> & { isWhole?: boolean }) {
  return (
    <p className="quote">
      <CornerDownRight />
      <span className={isWhole ? "plain" : "truncate"}>
        <bdi>{sender}</bdi> {text}
      </span>
    </p>
  );
}

export function Usage({ inputTokens, outputTokens, cachedTokens, windowShare }: Part<"context">) {
  const percent = windowShare?.toLocaleString(undefined, { style: "percent", maximumSignificantDigits: 2 });
  const share = percent ? ` · ${percent} of the context window` : "";
  const cached = cachedTokens ? ` (${cachedTokens.toLocaleString()} cached)` : "";
  const counts = `${inputTokens.toLocaleString()} tokens in${cached} · ${outputTokens.toLocaleString()} out`;
  return <p className="usage">{counts + share}</p>;
}

export function Reasoning({ text, isStreaming, format }: { text: string; isStreaming: boolean; format: Format }) {
  const summary = (
    <>
      <Brain />
      <span className={isStreaming ? "working" : undefined}>{isStreaming ? "Thinking…" : "Reasoning"}</span>
    </>
  );
  return (
    <Fold summary={summary} isOpenByDefault={isStreaming || format === "detailed"}>
      <div className="muted">
        <Markdown text={text} isStreaming={isStreaming} />
      </div>
    </Fold>
  );
}

function Chain({ steps }: { steps: ChainStep[] }) {
  return steps.map((step, index) => {
    // biome-ignore lint/suspicious/noArrayIndexKey: steps are only ever added
    if (step.type === "text") return <Markdown key={index} text={step.text} />;
    // Its card says it all.
    if (step.status === "waiting" || (step.toolName === "ask_user" && step.status === "done")) return null;
    const { icon: Icon, word } = STEP_STATES[step.refusal ?? step.status];
    const summary = (
      <>
        <Icon className={step.status === "running" ? "spin" : undefined} data-status={step.refusal ?? step.status} />
        <span className="truncate">{step.displayName}</span>{" "}
        <small className={step.status === "done" ? "visually-hidden" : undefined}>{word}</small>
      </>
    );
    return (
      <Fold key={step.id} summary={summary}>
        {step.status !== "running" ? (
          <ToolDetail id={step.id} />
        ) : (
          <p className="muted">The details can be read once it has ended.</p>
        )}
      </Fold>
    );
  });
}

function Terminal({ command, output, format }: Part<"terminal"> & { format: Format }) {
  return (
    <Fold
      summary={
        <>
          <SquareTerminal />
          <code className="truncate">{command}</code>
        </>
      }
      isOpenByDefault={format === "detailed" || output.length < 400}
    >
      <Code title="Terminal" text={`$ ${command}\n${output}`} />
    </Fold>
  );
}

function Subagent({ agent, task, parts, format }: Part<"subagent"> & { format: Format }) {
  const work = (all: ReplyPart[]): ReplyPart[] =>
    all
      .filter((part) => !isRequest(part))
      .map((part) => (part.type === "subagent" ? { ...part, parts: work(part.parts) } : part));
  const summary = (
    <>
      <Bot />
      <span className="truncate">Delegated to {agentName(useSession(), agent)}</span>
    </>
  );
  return (
    <Fold summary={summary} isOpenByDefault={format === "detailed"}>
      <p className="plain muted">{task}</p>
      <Parts parts={work(parts)} format={format} />
    </Fold>
  );
}
