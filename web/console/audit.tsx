import { ScrollText, ShieldCheck } from "lucide-react";
import type { ActionRow, RequestRow } from "../../lib/store/console/views.ts";
import { Badge } from "../components/badge.tsx";
import { SegmentedControl } from "../components/segmented-control.tsx";
import { useQuery } from "./data.tsx";
import { useExport } from "./export-button.tsx";
import { Hidden, placeOf, Status, Time, TurnLink } from "./labels.tsx";
import { ChannelName, PersonName } from "./names.tsx";
import { type Column, PagedTable } from "./table.tsx";
import { Empty, View } from "./view.tsx";

const RESULTS = {
  succeeded: "It ran",
  failed: "It ran, and failed",
  unknown: "It began, and its outcome is not known",
  not_run: "It never ran",
};

/** By the name that they had then, if that was known. */
function Person({ userId, name, of }: { userId: string; name: string | null; of: RequestRow }) {
  return name ? <bdi title={userId}>{name}</bdi> : <PersonName of={{ ...of, userId }} />;
}

function Asked({ request }: { request: RequestRow }) {
  const { kind, toolName, input, isInputCut, requester, requesterName, answer, status, result } = request;
  return (
    <>
      <strong className="truncate">
        {kind === "question" ? "A question" : kind === "job" ? `A job of ${toolName}` : toolName}
      </strong>
      <small className="truncate">
        {placeOf(request)} · for <Person userId={requester} name={requesterName} of={request} />
      </small>
      {input === null && <Hidden of={request} />}
      {input && (
        <details className="tool-input">
          <summary>
            <code>{isInputCut ? `${input} [cut]` : input}</code>
          </summary>
        </details>
      )}
      {answer && (
        <small className="reason">
          Answer: <bdi>{answer}</bdi>
        </small>
      )}
      {status === "approved" && <small>{result ? RESULTS[result] : "No result is recorded"}</small>}
    </>
  );
}

const ASKED: Column<RequestRow> = { name: "Request", kind: "main", cell: (request) => <Asked request={request} /> };
const TURN: Column<RequestRow> = { name: "Turn", cell: ({ reference }) => <TurnLink reference={reference} /> };

const OPEN: Column<RequestRow>[] = [
  ASKED,
  TURN,
  { name: "Asked", cell: ({ askedAt }) => <Time at={askedAt} /> },
  { name: "Expires", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
];

const DECIDED: Column<RequestRow>[] = [
  {
    name: "Status",
    cell: ({ status, result }) =>
      result === "not_run" ? <Badge tone="warning">Approved, not run</Badge> : <Status of={status} />,
  },
  ASKED,
  { name: "By", cell: (row) => row.decidedBy && <Person userId={row.decidedBy} name={row.decidedByName} of={row} /> },
  TURN,
  { name: "When", cell: ({ decidedAt }) => decidedAt && <Time at={decidedAt} /> },
];

/** The words end with a channel's id, if they are about its settings. Its name takes that place. */
function Action({ of: { action, method, path } }: { of: ActionRow }) {
  const [, words, adapter, workspaceId, channelId] =
    (path.startsWith("/settings/channels/") && /^(.* )([^ :]+):(?:([^ /]+)\/)?(\S+)$/.exec(action)) || [];
  return (
    <bdi title={`${method} ${path}`}>
      {adapter && channelId ? (
        <>
          {words}
          <ChannelName of={{ adapter, workspaceId, channelId }} /> on {adapter}
        </>
      ) : (
        action
      )}
    </bdi>
  );
}

const ACTIONS: Column<ActionRow>[] = [
  {
    name: "Status",
    cell: ({ status }) =>
      status < 400 ? (
        <Badge tone="success">Done</Badge>
      ) : (
        <Badge tone="danger">
          {status < 500 ? "Refused" : "Failed"}: {status}
        </Badge>
      ),
  },
  { name: "Action", kind: "main", cell: (row) => <Action of={row} /> },
  { name: "When", cell: ({ at }) => <Time at={at} /> },
];

export function ApprovalsView() {
  return (
    <View
      title="Approvals"
      description="Tool calls and questions that wait for a person. They are settled in the chat."
    >
      <PagedTable
        label="Open approvals"
        path="console/approvals"
        columns={OPEN}
        keyOf={({ id }) => id}
        empty={<Empty icon={ShieldCheck} title="Nothing is waiting" description="No approval or question is open." />}
      />
    </View>
  );
}

export function AuditView() {
  const [query, setQuery] = useQuery();
  const list = query.list === "actions" ? "actions" : "decisions";
  const exporting = useExport(list);
  const empty = (description: string) => <Empty icon={ScrollText} title="Nothing yet" description={description} />;
  return (
    <View title="Audit log" description="What people decided, and what operators did.">
      <div className="filters apart">
        <SegmentedControl
          label="Log"
          options={[
            { value: "decisions", label: "Decisions" },
            { value: "actions", label: "Operator actions" },
          ]}
          value={list}
          onChange={(chosen) => setQuery({ list: chosen })}
        />
        {exporting.button}
      </div>
      {exporting.failure}
      {list === "decisions" ? (
        <PagedTable
          label="Decisions"
          path="console/decisions"
          columns={DECIDED}
          keyOf={({ id }) => id}
          empty={empty("Approvals and questions appear here once they are settled.")}
        />
      ) : (
        <PagedTable
          label="Operator actions"
          path="console/actions"
          columns={ACTIONS}
          keyOf={({ id }) => id}
          empty={empty("Pauses, resends, exports and other changes by operators appear here.")}
        />
      )}
    </View>
  );
}
