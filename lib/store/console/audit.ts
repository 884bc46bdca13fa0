import { and, eq, sql } from "drizzle-orm";
import { type Database, rethrow } from "../postgres/index.ts";
import { adminActions, conversations, requests } from "../tables/core.ts";
import { botIn, byTime, millis, type Paging, pageOf, unlessPrivate, type Viewer, whereabouts } from "./shared.ts";
import type { ActionRow, Page, RequestRow } from "./views.ts";

interface RequestFilter extends Paging {
  isOpen: boolean;
  inputChars: number;
}

/** Open ones by when they were asked, and the rest by when they were settled. */
export async function listRequests(viewer: Viewer, filter: RequestFilter): Promise<Page<RequestRow>> {
  const { isOpen, inputChars, limit, before } = filter;
  const { key, isOnPage, order } = byTime(isOpen ? requests.askedAt : requests.decidedAt, requests.id, before);
  const ids = viewer.db
    .select({ id: requests.id })
    .from(requests)
    .where(
      and(
        eq(botIn(requests.conversationId), viewer.bot),
        isOpen ? sql`${requests.status} = 'open'` : sql`${requests.status} <> 'open'`,
        isOnPage,
      ),
    )
    .orderBy(...order)
    .limit(limit + 1);
  const hasAnswer = sql`${requests.kind} = 'question' and jsonb_typeof(${requests.input}) = 'object'`;
  const input = unlessPrivate(
    viewer,
    sql`(case when ${hasAnswer} then ${requests.input} - 'answer' else ${requests.input} end)::text`,
  );
  const found = await viewer.db
    .select({
      key,
      id: requests.id,
      reference: requests.runId,
      ...whereabouts,
      kind: requests.kind,
      toolName: requests.toolName,
      input: sql<string | null>`left(${input}, ${inputChars})`,
      isInputCut: sql<boolean>`coalesce(length(${input}) > ${inputChars}, false)`,
      requester: requests.requester,
      status: requests.status,
      decidedBy: requests.decidedBy,
      requesterName: requests.requesterName,
      decidedByName: requests.decidedByName,
      answer: unlessPrivate(
        viewer,
        sql`case when ${hasAnswer} then left(${requests.input}->>'answer', ${inputChars}) end`,
      ),
      result: requests.result,
      askedAt: millis(requests.askedAt),
      expiresAt: millis(requests.expiresAt),
      decidedAt: millis<number | null>(requests.decidedAt),
    })
    .from(requests)
    .innerJoin(conversations, eq(conversations.id, requests.conversationId))
    .where(sql`${requests.id} = any(array${ids})`)
    .orderBy(...order)
    .catch(rethrow);
  return pageOf(found, limit);
}

export async function listActions(
  { db, bot }: Viewer,
  { before, limit }: Paging,
): Promise<Page<Omit<ActionRow, "action">>> {
  const { id, method, path, status, createdAt } = adminActions;
  const { key, isOnPage, order } = byTime(createdAt, id, before);
  const found = await db
    .select({ key, id, at: millis(createdAt), method, path, status })
    .from(adminActions)
    .where(and(eq(adminActions.bot, bot), isOnPage))
    .orderBy(...order)
    .limit(limit + 1)
    .catch(rethrow);
  return pageOf(found, limit);
}

export async function noteAdminAction(db: Database, action: typeof adminActions.$inferInsert): Promise<void> {
  await db.insert(adminActions).values(action).catch(rethrow);
}
