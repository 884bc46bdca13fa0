import type { Bot } from "../../bot.ts";
import { listActions } from "../../store/console/audit.ts";
import type { Paging } from "../../store/console/shared.ts";
import type { Page } from "../../store/console/views.ts";
import { type Cell, csvResponse } from "./csv.ts";
import { viewerOf, visibleRequests } from "./route.ts";

const ROWS_IN_BATCH = 1000;
/** Excel's cells hold 32,767 characters. */
const INPUT_CHARS = 32_000;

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
      adapter: (row) => row.adapter,
      workspace: (row) => row.workspaceId,
      channel: (row) => row.channelId,
      is_dm: (row) => (row.mayBeDM ? "unknown" : row.isDM),
      reference: (row) => row.reference,
      input: (row) => (row.isInputCut ? `${row.input} [cut]` : row.input),
    },
  );

export const exportActions = (bot: Bot) =>
  exportPages("actions.csv", (paging) => listActions(viewerOf(bot), paging), {
    at: (row) => dateOf(row.at),
    method: (row) => row.method,
    path: (row) => row.path,
    status: (row) => row.status,
  });
