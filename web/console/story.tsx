import { Fragment, useState } from "react";
import type { Story, StoryTurn } from "../../lib/operate/why/story.ts";
import { Notice } from "../components/notice.tsx";
import { Loaded, useAdmin, withQuery } from "./data.tsx";
import { TurnRatings } from "./feedback.tsx";
import { duration, exactMoment, money } from "./format.ts";
import { TurnInFull } from "./in-full.tsx";
import { Hidden, placeOf, Status } from "./labels.tsx";
import { Redo } from "./redo.tsx";
import { Timeline, tokensOf } from "./timeline.tsx";
import { Facts, Panel, Words } from "./view.tsx";

const CAUSES = { decision: "After a wait", resend: "Sent again", rerun: "Run again" };

const isUnderWay = ({ outcome, turns }: Story) =>
  outcome === "queued" || turns.some(({ status }) => status === "running");

const hasRun = ({ cause, events }: StoryTurn) => cause === "decision" || events.some(({ kind }) => kind === "model");

function Message({ message }: { message: NonNullable<Story["message"]> }) {
  const { author, workspaceId, sentAt, storedAt, text } = message;
  return (
    <Panel title="Message">
      {text ? <Words text={text} /> : <Hidden of={message} />}
      <Facts
        facts={{
          From: author && <bdi>{author.name ? `${author.name} (${author.userId})` : author.userId}</bdi>,
          In: placeOf(message),
          Workspace: workspaceId,
          Sent: sentAt ? exactMoment(sentAt) : undefined,
          Stored: storedAt ? exactMoment(storedAt) : undefined,
        }}
      />
    </Panel>
  );
}

function Turn({ turn, isSettled, onRedone }: { turn: StoryTurn; isSettled: boolean; onRedone(summary: string): void }) {
  const { startedAt, finishedAt, firstTextMs, inputTokens, outputTokens, costUsd } = turn;
  return (
    <Panel
      title={`${turn.cause ? CAUSES[turn.cause] : "Turn"} · ${turn.reference}`}
      badge={<Status of={isSettled ? "settled" : turn.status} />}
      description={turn.reason}
      actions={<Redo turn={turn} onDone={onRedone} />}
    >
      <Facts
        facts={{
          Started: exactMoment(startedAt),
          Agent: turn.agent,
          "First text": firstTextMs !== undefined && duration(firstTextMs),
          // The two come from different clocks.
          "In all": finishedAt && duration(Math.max(finishedAt - startedAt, firstTextMs ?? 0)),
          Tokens: inputTokens + outputTokens > 0 && tokensOf(turn),
          Cost: costUsd ? money(costUsd) : undefined,
        }}
      />
      {turn.events.length > 0 && <Timeline turn={turn} />}
      {turn.answer && (
        <div className="answer">
          <h3>Answer</h3>
          <Words text={turn.answer} />
        </div>
      )}
      <TurnRatings reference={turn.reference} />
    </Panel>
  );
}

export function StoryOf({ query }: { query: string }) {
  const story = useAdmin<Story>(withQuery("why", { q: query }), { followsWhile: isUnderWay });
  const [news, setNews] = useState<string>();
  function onRedone(summary: string) {
    setNews(summary);
    story.mutate();
  }
  return (
    <Loaded from={story}>
      {({ outcome, summary, message, turns }) => (
        <>
          <div className="panel verdict" role="status">
            <Status of={outcome} />
            <p>{summary}</p>
          </div>
          {news && <Notice tone="info">{news}</Notice>}
          {message && <Message message={message} />}
          {turns.map((turn, index) => (
            <Fragment key={turn.reference}>
              <Turn
                turn={turn}
                isSettled={turn.status === "waiting" && turns[index + 1]?.cause === "decision"}
                onRedone={onRedone}
              />
              {turns[index + 1]?.cause !== "decision" && hasRun(turn) && (
                <TurnInFull reference={turn.reference} stage={`${turn.status}-${turn.events.length}`} />
              )}
            </Fragment>
          ))}
        </>
      )}
    </Loaded>
  );
}
