import type { ReplyPart, ReplyStatus, Trace } from "../contract/reply.ts";
import { partsOf } from "../reply/parts.ts";
import type { TraceLink } from "../store/records.ts";
import type { Records } from "../store/run-records.ts";
import type { Checkpoint } from "./checkpoint.ts";

const STATUSES: Record<string, ReplyStatus> = { waiting: "waiting_for_user", failed: "error", undeliverable: "error" };

const linksOf = (row?: { trace: unknown }) => (row?.trace ?? {}) as TraceLink & { run?: string };

/** A reply that waited goes on in later turns. Its first turn names the latest. */
async function latestTurn(records: Records, reference: string) {
  const row = await records.turn(reference);
  const { run = reference } = linksOf(row);
  if (row?.status !== "waiting") return row;
  const { continuedIn } = linksOf(run === reference ? row : await records.turn(run));
  return continuedIn ? records.turn(continuedIn) : row;
}

export async function readTrace(records: Records, reference: string): Promise<Trace | undefined> {
  const row = await latestTurn(records, reference);
  if (!row) return undefined;
  if (row.status === "running") {
    const run = (row.checkpoint as Checkpoint | null)?.run;
    return {
      reference,
      status: run ? "streaming" : "pending",
      agent: run?.agent,
      parts: run ? partsOf(run) : [],
      artifacts: [],
    };
  }
  const { agent, parts = [], artifacts = [] } = (row.trace ?? {}) as Partial<Trace>;
  const status = STATUSES[row.status] ?? "completed";
  const closing: ReplyPart[] = status === "completed" && row.answer ? [{ type: "text", text: row.answer }] : [];
  if (status === "error") closing.push({ type: "error", reference });
  return { reference, status, agent, artifacts, parts: parts.toSpliced(-1, 0, ...closing) };
}
