import { Hourglass, type LucideIcon, MessageCircleQuestion, ShieldAlert } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ReplyPart, RequestStatus } from "../../../lib/contract/reply.ts";
import { Badge, type Tone } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Notice } from "../../components/notice.tsx";
import type { Decision } from "../channel/store.ts";
import { useStore } from "../context.ts";
import { report } from "../toast.tsx";
import { hasHidden, jsonOf, reveal } from "./hidden.ts";
import { Edits, Json } from "./tool-detail.tsx";

/** A refused decision leaves the request open, so its buttons come back. */
const DECIDING_MS = 3000;

const OUTCOMES: Record<Exclude<RequestStatus, "open">, { word: string; tone: Tone }> = {
  approved: { word: "Approved", tone: "success" },
  denied: { word: "Denied", tone: "danger" },
  answered: { word: "Answered", tone: "success" },
  expired: { word: "Expired", tone: "neutral" },
  cancelled: { word: "Cancelled", tone: "neutral" },
};

interface CardProps {
  icon: LucideIcon;
  title: string;
  requestId: string;
  status: RequestStatus;
  decidedByName?: string;
  controls(decide: (decision: Decision) => void): ReactNode;
  children?: ReactNode;
}

function Card({ icon: Icon, title, requestId, status, decidedByName, controls, children }: CardProps) {
  const store = useStore();
  const card = useRef<HTMLFieldSetElement>(null);
  const [isDeciding, setDeciding] = useState(false);

  useEffect(() => {
    if (!isDeciding) return;
    const timer = setTimeout(() => setDeciding(false), DECIDING_MS);
    return () => clearTimeout(timer);
  }, [isDeciding]);

  function decide(decision: Decision) {
    // The buttons are about to go, and would take the keyboard's place on the page with them.
    card.current?.focus({ preventScroll: true });
    setDeciding(true);
    store.decide(requestId, decision).then(store.showLatest, (error) => {
      setDeciding(false);
      report(error);
    });
  }

  return (
    <fieldset
      ref={card}
      className="request"
      aria-label={title}
      data-open={status === "open"}
      tabIndex={-1}
      disabled={isDeciding}
    >
      <div className="request-title">
        <Icon />
        <strong className="plain">{title}</strong>
        {status !== "open" && (
          <Badge tone={OUTCOMES[status].tone}>
            <span className="truncate">
              {OUTCOMES[status].word}
              {decidedByName && ` by ${decidedByName}`}
            </span>
          </Badge>
        )}
      </div>
      {children}
      {status === "open" && <div className="request-controls">{controls(decide)}</div>}
    </fieldset>
  );
}

export function Approval({ displayName, toolName, input, isRepeat, approvers, ...request }: Part<"confirmation">) {
  const isOpen = request.status === "open";
  return (
    <Card
      {...request}
      icon={ShieldAlert}
      title={`Run ${reveal(displayName)}?`}
      controls={(decide) => (
        <>
          <Button variant="primary" onClick={() => decide({ approve: true })}>
            Approve
          </Button>
          <Button onClick={() => decide({ approve: false })}>Deny</Button>
          {approvers && <small>Only a named approver can decide.</small>}
        </>
      )}
    >
      {isOpen && isRepeat && (
        <Notice tone="warning">An earlier call of this tool may have taken effect already.</Notice>
      )}
      {isOpen && hasHidden(jsonOf(input)) && (
        <Notice tone="warning">The input holds invisible characters, which are written here as \u codes.</Notice>
      )}
      {isOpen && <Edits input={input} />}
      <Json title={reveal(toolName)} value={input} />
    </Card>
  );
}

export function Question({ question, choices, answer, ...request }: Part<"ask_user_question">) {
  const [typed, setTyped] = useState("");
  const label = choices.length > 0 ? "Or type an answer" : "Type an answer";
  return (
    <Card
      {...request}
      icon={MessageCircleQuestion}
      title={question}
      controls={(decide) => (
        <>
          {choices.map((text, choice) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: choices can repeat
            <Button key={choice} onClick={() => decide({ choice })}>
              {text}
            </Button>
          ))}
          <form
            onSubmit={(event) => {
              event.preventDefault();
              decide({ answer: typed });
            }}
          >
            <input
              className="input"
              aria-label={label}
              placeholder={label}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
            <Button type="submit" disabled={!typed.trim()}>
              Answer
            </Button>
          </form>
        </>
      )}
    >
      {answer && <p className="plain">{answer}</p>}
    </Card>
  );
}

const JOB_OUTCOMES = {
  ...OUTCOMES,
  answered: { word: "Finished", tone: "success" },
  expired: { word: "Timed out", tone: "warning" },
} as const;

export function Job({ title, status, expiresAt }: Part<"job">) {
  const heading = `${status === "open" ? "Waiting" : "Waited"} for ${title}`;
  const until = new Date(expiresAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <section className="request" aria-label={heading}>
      <div className="request-title">
        <Hourglass />
        <strong className="plain">{heading}</strong>
        {status !== "open" && <Badge tone={JOB_OUTCOMES[status].tone}>{JOB_OUTCOMES[status].word}</Badge>}
      </div>
      {status === "open" && <p className="muted">It times out on {until}. Say stop to withdraw it.</p>}
    </section>
  );
}

export type Part<Type extends ReplyPart["type"]> = Extract<ReplyPart, { type: Type }>;
