import { CircleCheck, Inbox, MessagesSquare, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { TurnRow } from "../../lib/store/console/views.ts";
import type { TurnStatus } from "../../lib/store/timeline.ts";
import { Button } from "../components/button.tsx";
import { SelectField } from "../components/field.tsx";
import { useQuery, useSetup, withQuery } from "./data.tsx";
import { count, duration, money, sentenceCase } from "./format.ts";
import { Hidden, placeOf, Status, Time } from "./labels.tsx";
import { PersonName } from "./names.tsx";
import { type Column, PagedTable } from "./table.tsx";
import { Empty, View } from "./view.tsx";

const FAILURES: TurnStatus[] = ["failed", "undeliverable"];
const STATUSES: TurnStatus[] = [
  "running",
  "answered",
  "waiting",
  "skipped",
  "stopped",
  "refused",
  ...FAILURES,
  "resent",
  "handled",
];

const WORDLESS: Record<string, string> = {
  click: "A button was pressed",
  reaction: "A reaction",
  expiry: "A request expired, or a job ended",
  proactive: "Started by a schedule, a trigger or an operator",
  deleted: "The message was deleted",
};

function wordsOf(turn: TurnRow): ReactNode {
  const { text, kind, isDM, mayBeDM } = turn;
  if (text?.trim()) return <bdi>{text}</bdi>;
  const instead = kind === null ? "The message is no longer stored" : WORDLESS[kind];
  if (!instead && (isDM || mayBeDM) && text === null) return <Hidden of={turn} />;
  return <span className="muted">{instead ?? "No text"}</span>;
}

function Message({ turn }: { turn: TurnRow }) {
  const { userId, userName, dealtWithBy } = turn;
  return (
    <>
      <Link className="row-link truncate" href={`/turns/${encodeURIComponent(turn.reference)}`}>
        {wordsOf(turn)}
      </Link>
      <small className="truncate">
        <Link href={withQuery("/turns", { conversation: turn.conversationId })} title="All turns of this conversation">
          {placeOf(turn)}
        </Link>
        {userId && " · "}
        {userName ? <bdi>{userName}</bdi> : userId && <PersonName of={{ ...turn, userId }} />}
      </small>
      {turn.reason && <small className="reason">{turn.reason}</small>}
      {dealtWithBy && <small>Dealt with by {dealtWithBy === "operator" ? "an operator" : `turn ${dealtWithBy}`}</small>}
    </>
  );
}

const COLUMNS: Column<TurnRow>[] = [
  { name: "Status", cell: (turn) => <Status of={turn.isSettled ? "settled" : turn.status} /> },
  { name: "Message", kind: "main", cell: (turn) => <Message turn={turn} /> },
  { name: "Took", kind: "number", cell: (turn) => turn.finishedAt && duration(turn.finishedAt - turn.startedAt) },
  { name: "Tokens", kind: "number", cell: (turn) => turn.tokens > 0 && count(turn.tokens) },
  { name: "Cost", kind: "number", cell: (turn) => (turn.costUsd ? money(turn.costUsd) : null) },
  { name: "Started", cell: (turn) => <Time at={turn.startedAt} /> },
];

function TurnList({ statuses, isOpen, empty }: { statuses: TurnStatus[]; isOpen?: boolean; empty: ReactNode }) {
  const [{ status, adapter, conversation }, setQuery] = useQuery();
  const filters = { status, adapter, conversation };
  const adapters = new Set([...(useSetup()?.adapters ?? []), ...(adapter ? [adapter] : [])]);
  const choose = (name: keyof typeof filters) => ({
    value: filters[name] ?? "",
    onChange: (event: { target: { value: string } }) => setQuery({ ...filters, [name]: event.target.value }),
  });
  const noMatch = (
    <Empty icon={Inbox} title="No turns match" description="Nothing is stored for these filters.">
      <Button onClick={() => setQuery({})}>Clear the filters</Button>
    </Empty>
  );
  return (
    <>
      <div className="filters">
        <SelectField label="Status" {...choose("status")}>
          <option value="">All</option>
          {statuses.map((each) => (
            <option key={each} value={each}>
              {each === "waiting" ? "Waiting or settled" : sentenceCase(each)}
            </option>
          ))}
        </SelectField>
        <SelectField label="Adapter" {...choose("adapter")}>
          <option value="">All</option>
          {[...adapters].map((each) => (
            <option key={each}>{each}</option>
          ))}
        </SelectField>
        {conversation && (
          <Button aria-label="One conversation: show all" onClick={() => setQuery({ status, adapter })}>
            One conversation
            <X />
          </Button>
        )}
      </div>
      <PagedTable
        label="Turns"
        path="console/turns"
        filters={{ ...filters, status: status || statuses.join(), open: isOpen ? "true" : undefined }}
        columns={COLUMNS}
        keyOf={(turn) => turn.reference}
        empty={status || adapter || conversation ? noMatch : empty}
      />
    </>
  );
}

export function TurnsView() {
  return (
    <View title="Turns" description="Everything the bot took up, newest first.">
      <TurnList
        statuses={STATUSES}
        empty={<Empty icon={MessagesSquare} title="No turns yet" description="Mention the bot or send it a DM." />}
      />
    </View>
  );
}

export function FailuresView() {
  return (
    <View
      title="Failures"
      description="Turns that ended in an error, or whose reply could not be delivered, until they are dealt with."
    >
      <TurnList
        isOpen
        statuses={FAILURES}
        empty={
          <Empty
            icon={CircleCheck}
            title="No failures"
            description="No stored turn has failed, or all have been dealt with."
          />
        }
      />
    </View>
  );
}
