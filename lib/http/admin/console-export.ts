import type { Bot } from "../../bot.ts";
import type { RatingFilter } from "../../store/console/ratings.ts";
import type { Paging } from "../../store/console/shared.ts";
import type { Page, Whereabouts } from "../../store/console/views.ts";
import { type Cell, csvResponse } from "./csv.ts";
import { describedActions, visibleRatings, visibleRequests } from "./route.ts";

const ROWS_IN_BATCH = 1000;
/** Excel's cells hold 32,767 characters. */
const INPUT_CHARS = 32_000;
/** Of a question or an answer. A batch must fit in a Worker's memory. */
const TEXT_CHARS = 4000;

const WHEREABOUTS = {
  adapter: (row: Whereabouts) => row.adapter,
  workspace: (row: Whereabouts) => row.workspaceId,
  channel: (row: Whereabouts) => row.channelId,
  is_dm: (row: Whereabouts) => (row.mayBeDM ? "unknown" : row.isDM),
};

const dateOf = (ms: number | null) => (ms === null ? null : new Date(ms));

async function exportPages<Row>(
  fileName: string,
  read: (paging: Paging) => Promise<Page<Row>>,
  columns: Record<string, (row: Row) => Cell>,
): Promise<Response> {
  // Read before the response begins, so that an outage is an error and not a broken download.
  let page = await read({ limit: ROWS_IN_BATCH });
  async function* batches() {
    for (;;) {
      yield page.rows.map((row) => Object.values(columns).map((cellOf) => cellOf(row)));
      if (!page.next) return;
      page = await read({ limit: ROWS_IN_BATCH, before: page.next });
    }
  }
  return csvResponse(fileName, Object.keys(columns), batches());
}

export const exportDecisions = (bot: Bot) =>
  exportPages(
    "decisions.csv",
    (paging) => visibleRequests(bot, { ...paging, isOpen: false, inputChars: INPUT_CHARS }),
    {
      decided_at: (row) => dateOf(row.decidedAt),
      asked_at: (row) => dateOf(row.askedAt),
      kind: (row) => row.kind,
      tool: (row) => row.toolName,
      status: (row) => row.status,
      requester: (row) => row.requester,
      decided_by: (row) => row.decidedBy,
      ...WHEREABOUTS,
      reference: (row) => row.reference,
      input: (row) => (row.isInputCut ? `${row.input} [cut]` : row.input),
      requester_name: (row) => row.requesterName,
      decided_by_name: (row) => row.decidedByName,
      answer: (row) => row.answer,
      result: (row) => row.result,
    },
  );

export const exportActions = (bot: Bot) =>
  exportPages("actions.csv", (paging) => describedActions(bot, paging), {
    at: (row) => dateOf(row.at),
    method: (row) => row.method,
    path: (row) => row.path,
    status: (row) => row.status,
    action: (row) => row.action,
  });

export const exportRatings = (bot: Bot, filter: Omit<RatingFilter, "textChars">) =>
  exportPages("ratings.csv", (paging) => visibleRatings(bot, { ...filter, ...paging, textChars: TEXT_CHARS }), {
    rated_at: (row) => dateOf(row.ratedAt),
    answered_at: (row) => dateOf(row.answeredAt),
    verdict: (row) => (row.isGood ? "good" : "bad"),
    rated_by: (row) => row.userId,
    agent: (row) => row.agent,
    ...WHEREABOUTS,
    reference: (row) => row.reference,
    comment: (row) => row.comment,
    question: (row) => row.question,
    answer: (row) => row.answer,
  });
