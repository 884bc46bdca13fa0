import type { ModelMessage } from "ai";
import { HTTPException } from "hono/http-exception";
import type { ReplyPart } from "../../contract/reply.ts";
import type { Privacy } from "../../policy/privacy.ts";
import type { GivenFiles } from "../../prompt/build.ts";
import { givenFilesOf, putTogether, type Rebuilt, textOf } from "../../prompt/recipe.ts";
import { callFunction } from "../../store/call.ts";
import { type RunRecord, readCalls, readRun } from "../../store/console/runs.ts";
import type { Whereabouts } from "../../store/console/views.ts";
import type { Database } from "../../store/postgres/index.ts";
import type { Ingredients } from "../../store/records.ts";
import type { RunInFull, ShownCall, ShownPrompt } from "./views.ts";

const PREVIEW_CHARS = 2000;
const WHOLE_CHARS = 1_000_000;

export interface RunParts {
  id: string;
  db: Database;
  privacy: Pick<Privacy, "veil">;
}

export async function findRun({ id, db, privacy }: RunParts, reference: string) {
  const run = await readRun(db, id, reference);
  if (!run) throw new HTTPException(404, { message: "No turn has that reference." });
  const { adapter, workspaceId, channelId, isDM } = run;
  const where: Whereabouts & { isHidden?: true } = { adapter, workspaceId, channelId, isDM };
  const [{ isHidden = false, ...place } = where] = await privacy.veil([where], (it) => ({ ...it, isHidden: true }));
  return { run, place, isHidden };
}

export async function ingredientsOf(db: Database, { turns }: RunRecord): Promise<Ingredients | null> {
  return turns.length ? callFunction(db, "read_prompt", { turnIds: turns.map(({ id }) => id) }) : null;
}

export const whyNoPrompt = ({ turns }: RunRecord): string =>
  turns[0]?.status === "running"
    ? "The turn is still under way. Its prompt is stored when it ends."
    : "No prompt is stored for this turn: it asked no model, its message was deleted, or it is older than stored prompts.";

export const caveatsOf = ({ hasChanged, lacksRewriting, system }: Rebuilt): string[] =>
  [
    hasChanged &&
      "Part of the prompt has been edited, deleted or pruned since. It is put together from what is stored now.",
    lacksRewriting && "The agent's own code changed the messages, and those changes are not stored in full.",
    !system && "The instructions are no longer stored.",
  ].filter((caveat) => caveat !== false);

function shownPrompt(ingredients: Ingredients): ShownPrompt {
  const standIn = { data: { type: "text", text: "" }, mediaType: "" } as const;
  const files: GivenFiles = new Map(givenFilesOf(ingredients).map(([file]) => [file, standIn]));
  const rebuilt = putTogether(ingredients, files);
  const shown = (message: ModelMessage) => ({ role: message.role, text: textOf(message) });
  return {
    model: ingredients.recipe.model,
    instructions: rebuilt.system?.join("\n\n"),
    tools: rebuilt.setup?.tools.map(({ name, description }) => ({ name, description })) ?? [],
    messages: [...rebuilt.messages.map(shown), ...rebuilt.joined.map((it) => ({ ...shown(it), isLate: true }))],
    caveats: caveatsOf(rebuilt),
  };
}

const depthOf = (id: string) => id.split("-").length - 2;

/** A trace names each call in its order, also where the details are gone. */
const tracedIn = (parts: ReplyPart[]): ShownCall[] =>
  parts.flatMap((part) => {
    if (part.type === "subagent") return tracedIn(part.parts);
    if (part.type !== "chain") return [];
    return part.steps.flatMap((step) => {
      if (step.type !== "tool") return [];
      const { id, toolName, status } = step;
      const asked = parts.find((other) => other.type === "confirmation" && other.id === id);
      const input = asked?.type === "confirmation" && status === "waiting" ? JSON.stringify(asked.input) : undefined;
      return { id, toolName, status, input, depth: depthOf(id) };
    });
  });

async function recordedCalls(db: Database, run: string, maxChars: number, id?: string): Promise<ShownCall[]> {
  const calls = await readCalls(db, run, maxChars, id);
  return calls.map(({ isError, ...call }) => ({
    ...call,
    status: isError ? "error" : "done",
    depth: depthOf(call.id),
  }));
}

/** A sub-agent's calls follow the one that gave it its task. */
export async function callsOf(db: Database, { id, turns }: RunRecord): Promise<ShownCall[]> {
  const traced = tracedIn(turns.findLast(({ trace }) => trace)?.trace?.parts ?? []);
  const recorded = await recordedCalls(db, id, PREVIEW_CHARS);
  const all = [...new Map([...traced, ...recorded].map((call) => [call.id, call])).values()];
  const parentOf = (call: ShownCall) => all.find((other) => other.id === call.id.replace(/-[^-]*$/, ""));
  const under = Map.groupBy(all, parentOf);
  const inOrder = (parent?: ShownCall): ShownCall[] =>
    (under.get(parent) ?? []).flatMap((call) => [call, ...inOrder(call)]);
  return inOrder();
}

/** The prompt and the calls of the run that a turn belongs to. */
export async function runInFull(parts: RunParts, reference: string): Promise<RunInFull> {
  const { run, place, isHidden } = await findRun(parts, reference);
  const known = { reference: run.id, place, isHidden };
  if (isHidden) return { ...known, calls: [] };
  const [ingredients, calls] = await Promise.all([ingredientsOf(parts.db, run), callsOf(parts.db, run)]);
  return {
    ...known,
    calls,
    ...(ingredients ? { prompt: shownPrompt(ingredients) } : { whyNoPrompt: whyNoPrompt(run) }),
  };
}

export async function callInFull(parts: RunParts, reference: string, id: string): Promise<ShownCall> {
  const { run, isHidden } = await findRun(parts, reference);
  const [call] = isHidden ? [] : await recordedCalls(parts.db, run.id, WHOLE_CHARS, id);
  if (!call) throw new HTTPException(404, { message: "That turn has no such call to show." });
  return call;
}
