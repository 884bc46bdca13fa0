import { FlaskConical, ThumbsDown, ThumbsUp, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Feedback, Page, RatingRow, Verdicts } from "../../lib/store/console/views.ts";
import { Badge } from "../components/badge.tsx";
import { Button } from "../components/button.tsx";
import { SegmentedControl } from "../components/segmented-control.tsx";
import { Chart, type ChartSpec } from "./chart.tsx";
import { Loaded, useAdmin, useQuery, withQuery } from "./data.tsx";
import { useExport } from "./export-button.tsx";
import { compact, count, percent } from "./format.ts";
import { Hidden, placeOf, Time } from "./labels.tsx";
import { PersonName } from "./names.tsx";
import { useRange } from "./range.tsx";
import { MOST_QUESTIONS } from "./replay/questions.tsx";
import { type Column, PagedTable, Table } from "./table.tsx";
import { Empty, Panel, View } from "./view.tsx";

const NO_AGENT = "A handler";

const shareOf = ({ good, bad }: Verdicts) => (good + bad ? good / (good + bad) : undefined);

const CHARTS: ChartSpec<Verdicts>[] = [
  {
    ...{ title: "Share rated good", shape: "lines", format: percent, isWhole: false, most: 1 },
    series: [{ name: "Good", color: "var(--chart-main)", read: shareOf }],
  },
  {
    ...{ title: "Ratings", shape: "bars", format: count, formatShort: compact, isWhole: true },
    series: [
      { name: "Good", color: "var(--chart-main)", read: ({ good }) => good },
      { name: "Bad", color: "var(--chart-bad)", read: ({ bad }) => bad },
    ],
  },
];

const Verdict = ({ isGood }: RatingRow) => (
  <Badge tone={isGood ? "success" : "danger"}>
    {isGood ? <ThumbsUp /> : <ThumbsDown />}
    {isGood ? "Good" : "Bad"}
  </Badge>
);

const Comment = ({ comment }: RatingRow) =>
  comment && (
    <blockquote className="comment" dir="auto">
      {comment}
    </blockquote>
  );

function Rated({ rating }: { rating: RatingRow }) {
  const { reference, question, answer, agent, isDM, mayBeDM } = rating;
  const isHidden = (isDM || mayBeDM) && question === null;
  const instead = isHidden ? <Hidden of={rating} /> : <span className="muted">The question has no stored text</span>;
  return (
    <>
      <Link className="row-link truncate" href={`/turns/${encodeURIComponent(reference)}`}>
        {question?.trim() ? <bdi>{question}</bdi> : instead}
      </Link>
      {answer && (
        <small className="truncate">
          Answer: <bdi>{answer}</bdi>
        </small>
      )}
      <Comment {...rating} />
      <small className="truncate">
        {placeOf(rating)} · {agent ?? NO_AGENT} · rated by <PersonName of={rating} />
      </small>
    </>
  );
}

const COLUMNS: Column<RatingRow>[] = [
  { name: "Rating", cell: (rating) => <Verdict {...rating} /> },
  { name: "Question", kind: "main", cell: (rating) => <Rated rating={rating} /> },
  { name: "Rated", cell: ({ ratedAt }) => <Time at={ratedAt} /> },
];

interface BreakdownProps<Row> {
  by: string;
  rows: Row[];
  nameOf(row: Row): ReactNode;
  /** What narrows the view to it. */
  filterOf(row: Row): Record<string, string> | undefined;
}

function Breakdown<Row extends Verdicts>({ by, rows, nameOf, filterOf }: BreakdownProps<Row>) {
  const [{ before: _, ...query }] = useQuery();
  function name(row: Row) {
    const filter = filterOf(row);
    if (!filter) return nameOf(row);
    return (
      <Link className="truncate" href={withQuery("/feedback", { ...query, ...filter })}>
        {nameOf(row)}
      </Link>
    );
  }
  const columns: Column<Row>[] = [
    { name: by, kind: "main", cell: name },
    { name: "Good", kind: "number", cell: ({ good }) => count(good) },
    { name: "Bad", kind: "number", cell: ({ bad }) => count(bad) },
    { name: "Share", kind: "number", cell: (row) => percent(shareOf(row) ?? 0) },
  ];
  const title = `By ${by.toLowerCase()}`;
  return (
    <Panel title={title}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do. */}
      <div className="breakdown" tabIndex={0}>
        <Table label={title} columns={columns} rows={rows} keyOf={(row) => rows.indexOf(row)} />
      </div>
    </Panel>
  );
}

function Figures({ feedback }: { feedback: Feedback }) {
  if (shareOf(feedback.sum) === undefined) return <p className="muted">No answer of this time has been rated.</p>;
  return (
    <div className="charts">
      {CHARTS.map((spec) => (
        <Chart key={spec.title} spec={spec} course={feedback} />
      ))}
      <Breakdown
        by="Agent"
        rows={feedback.agents}
        nameOf={({ agent }) => agent ?? NO_AGENT}
        filterOf={({ agent }) => (agent ? { agent } : undefined)}
      />
      <Breakdown
        by="Channel"
        rows={feedback.channels}
        nameOf={(row) => placeOf(row)}
        filterOf={({ adapter, workspaceId, channelId, isDM }) => ({
          adapter,
          workspace: workspaceId,
          channel: channelId,
          dms: isDM ? "true" : "",
        })}
      />
    </div>
  );
}

/** For the page of the list that is shown. DMs cannot be replayed. */
function ReplayThese({ filters }: { filters: Record<string, string | undefined> }) {
  const [{ before }] = useQuery();
  const [, navigate] = useLocation();
  const rows = useAdmin<Page<RatingRow>>(withQuery("console/ratings", { ...filters, before })).data?.rows ?? [];
  const references = new Set(rows.flatMap((row) => (row.isDM || row.mayBeDM || !row.agent ? [] : row.reference)));
  const turns = [...references].slice(0, MOST_QUESTIONS).join();
  return (
    <Button icon={FlaskConical} disabled={!turns} onClick={() => navigate(withQuery("/replay", { turns }))}>
      Replay these
    </Button>
  );
}

export function FeedbackView() {
  const [{ before: _, ...query }, setQuery] = useQuery();
  const { agent, adapter, workspace, channel, dms } = query;
  const scope = { agent, adapter, workspace, channel, dms };
  const verdict = query.verdict === "good" ? "good" : "bad";
  const { parameters, picker } = useRange("week");
  const feedback = useAdmin<Feedback>(withQuery("console/feedback", { ...parameters, ...scope }), {
    keepPreviousData: true,
  });
  const exporting = useExport("ratings", scope);
  return (
    <View title="Feedback" description="How people rated answers, by when those were given." actions={picker}>
      {(agent || adapter) && (
        <div className="filters">
          {agent && (
            <Button title="Show all agents" onClick={() => setQuery({ ...query, agent: "" })}>
              Agent: {agent}
              <X />
            </Button>
          )}
          {adapter && (
            <Button
              title="Show all channels"
              onClick={() => setQuery({ ...query, adapter: "", workspace: "", channel: "", dms: "" })}
            >
              {placeOf({ adapter, workspaceId: workspace ?? "", channelId: channel ?? "", isDM: Boolean(dms) })}
              <X />
            </Button>
          )}
        </div>
      )}
      <Loaded from={feedback}>{(data) => <Figures feedback={data} />}</Loaded>
      <div className="filters apart">
        <SegmentedControl
          label="List"
          options={[
            { value: "bad", label: "Bad answers" },
            { value: "good", label: "Good answers" },
          ]}
          value={verdict}
          onChange={(chosen) => setQuery({ ...query, verdict: chosen })}
        />
        <div className="actions">
          <ReplayThese filters={{ ...scope, verdict }} />
          {exporting.button}
        </div>
      </div>
      {exporting.failure}
      <PagedTable
        label={verdict === "bad" ? "Bad answers" : "Good answers"}
        path="console/ratings"
        filters={{ ...scope, verdict }}
        columns={COLUMNS}
        keyOf={({ id }) => id}
        empty={
          <Empty
            icon={verdict === "bad" ? ThumbsDown : ThumbsUp}
            title={`No answer was rated ${verdict}`}
            description="People rate with the buttons under an answer, or on Discord with 👍 and 👎."
          />
        }
      />
    </View>
  );
}

export function TurnRatings({ reference }: { reference: string }) {
  const rows = useAdmin<Page<RatingRow>>(withQuery("console/ratings", { reference })).data?.rows;
  if (!rows?.length) return null;
  return (
    <div className="answer">
      <h3>Ratings</h3>
      <ul className="ratings">
        {rows.map((rating) => (
          <li key={rating.id}>
            <Verdict {...rating} /> <PersonName of={rating} /> · <Time at={rating.ratedAt} />
            <Comment {...rating} />
          </li>
        ))}
      </ul>
    </div>
  );
}
