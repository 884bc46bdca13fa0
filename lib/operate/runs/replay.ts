import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { SystemModelMessage } from "ai";
import { HTTPException } from "hono/http-exception";
import type { Models } from "../../agent/load.ts";
import { rehearse } from "../../agent/rehearse.ts";
import { wordsOf } from "../../commands/parse.ts";
import { type Agent, type Agents, fixedModelOf, hasFixedInstructions } from "../../config/agents.ts";
import type { Environment } from "../../config/environment.ts";
import type { Platforms } from "../../config/platforms.ts";
import type { Log } from "../../contract/host.ts";
import type { Media } from "../../files/contract.ts";
import { ModelError } from "../../model/error.ts";
import { nameOf } from "../../model/load.ts";
import { Halt } from "../../policy/hold.ts";
import type { Policy } from "../../policy/index.ts";
import type { GivenFiles } from "../../prompt/build.ts";
import { givenFilesOf, putTogether, type Rebuilt } from "../../prompt/recipe.ts";
import { systemMessages } from "../../prompt/system.ts";
import { CUT_NOTES } from "../../reply/notices.ts";
import { findCall, type RunRecord } from "../../store/console/runs.ts";
import { encode } from "../../store/postgres/index.ts";
import type { Ingredients } from "../../store/records.ts";
import type { ToolOutput } from "../../store/run.ts";
import { addedInstructions, type SettingsInForce } from "../../store/setting-records.ts";
import { settingsFor } from "../../store/settings.ts";
import { Busy } from "../../support/limiter.ts";
import { secretsBlanker } from "../../support/log.ts";
import { readJson } from "../../support/parse.ts";
import { clip } from "../../support/text.ts";
import type { Capacity } from "../../turn/capacity.ts";
import { callsOf, caveatsOf, findRun, ingredientsOf, type RunParts, whyNoPrompt } from "./in-full.ts";
import type { Answer, Draft, Replay, ShownCall } from "./views.ts";

/** Within the time that Vercel gives a request. */
const WITHIN_MS = 240_000;
const MAX_INPUT_CHARS = 2000;
const MAX_OFFERED_INPUTS = 10;

/**
 * A model seldom words a search the same way twice, so it is told which inputs have a result. Only it can judge
 * whether one of them means the same: another order's result must never pass for this one's.
 */
function notRecorded(unused: ShownCall[]): ToolOutput {
  // An input that was cut is no JSON, and could not be repeated.
  const whole = unused.flatMap(({ input = "", result }) => (result !== undefined && readJson(input) ? input : []));
  const inputs = [...new Set(whole)].slice(0, MAX_OFFERED_INPUTS);
  const advice = inputs.length
    ? `These inputs have one. If any serves your purpose, call the tool again with exactly that input, and otherwise go on without it.\n${inputs.join("\n")}`
    : "Go on without it.";
  return {
    type: "error-text",
    value: `Not run: this is a replay, and a result for this call was not recorded. ${advice}`,
  };
}

export interface ReplayParts extends RunParts {
  agents: Agents;
  models: Pick<Models, "byName">;
  platforms: Platforms;
  files: Pick<Media, "prepare">;
  policy: Pick<Policy, "paying">;
  capacity: Pick<Capacity, "queueApart">;
  environment: Pick<Environment, "env">;
  log: Log;
}

const refusal = (status: HTTPException["status"], message: string) => new HTTPException(status, { message });

function modelFor(
  { models: { byName } }: ReplayParts,
  agent: Agent,
  name: string | undefined,
  set: SettingsInForce | null,
  old: string,
) {
  const names = [...byName.keys()].join(", ");
  if (name !== undefined && !byName.has(name)) throw refusal(400, `model: must be one of ${names}.`);
  const model =
    byName.get(name ?? set?.channel?.model ?? set?.bot?.model ?? "") ??
    fixedModelOf(agent) ??
    [...byName.values()].find((it) => nameOf(it) === old);
  if (model) return model as LanguageModelV4;
  throw refusal(409, `The agent's own code picks its model, and a replay runs none. Name one of \`models\`: ${names}.`);
}

/** Today's instructions, unless code makes them. Those are taken as they were, with today's additions. */
function systemFor(agent: Agent, { setup, system }: Rebuilt, added: string | undefined): SystemModelMessage[] {
  if (!setup) throw refusal(409, "The turn's instructions and tools are no longer stored.");
  const setting = { ...setup.setting, added };
  if (hasFixedInstructions(agent)) return systemMessages(agent.instructions as string, setting);
  if (!system) throw refusal(409, "The instructions that the agent's code made for this turn are no longer stored.");
  const [before = "", after = ""] = [setup.setting, setting].map((each) => systemMessages("", each)[0]?.content);
  return system.map((content) => ({ role: "system", content: content.replace(before, () => after) }));
}

/** No copy of a picture or a PDF is kept, so they are read from the platform again. */
async function fetchFiles(parts: ReplayParts, { adapter }: RunRecord, ingredients: Ingredients, signal: AbortSignal) {
  const wanted = givenFilesOf(ingredients);
  const question = ingredients.messages.find(({ role }) => role === "user");
  const { files } = parts.platforms.get(adapter)?.adapter ?? {};
  const given: GivenFiles = new Map();
  if (!wanted.length || !question) return given;
  const fresh = wanted.map(([file, id]) => ({ id: file.messageId ?? id, text: "", attachments: [{ ...file }] }));
  const source = { download: files?.download?.bind(files, question), preview: files?.preview?.bind(files, question) };
  const fetched = await parts.files.prepare({ ...source, fresh, earlier: [], signal, log: parts.log });
  for (const [index, [file]] of wanted.entries())
    for (const copy of fresh[index]?.attachments ?? []) {
      const content = fetched.get(copy);
      if (content) given.set(file, content);
    }
  return given;
}

type Bill = { inputTokens: number; outputTokens: number; costUsd?: number | null | undefined };

function totalOf(bills: Bill[]): Pick<Answer, "inputTokens" | "outputTokens" | "costUsd"> {
  const sum = (field: keyof Bill) => bills.reduce((total, bill) => total + (bill[field] ?? 0), 0);
  const isPriced = bills.every(({ inputTokens, costUsd }) => !inputTokens || typeof costUsd === "number");
  return {
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    costUsd: isPriced ? sum("costUsd") : undefined,
  };
}

function explained({ environment }: ReplayParts, error: unknown): unknown {
  if (error instanceof Halt) return refusal(429, "The workspace's budget has no room for this replay.");
  if (error instanceof Busy) return refusal(503, "The model is busy. Try again shortly.");
  if (error instanceof ModelError)
    return refusal(502, `The model failed: ${error.reason(secretsBlanker(environment.env))}`);
  return error;
}

/** Asks a run's question again, as it would be answered with the draft in force. It posts nothing and runs no tool. */
export async function replay(parts: ReplayParts, reference: string, draft: Draft, left: AbortSignal): Promise<Replay> {
  const { db, log } = parts;
  const { run, place } = await findRun(parts, reference);
  if (place.isDM) throw refusal(403, "A DM cannot be replayed.");
  if (place.mayBeDM) throw refusal(503, "This may be a group DM, and its platform cannot be asked just now.");
  const [ingredients, oldCalls] = await Promise.all([ingredientsOf(db, run), callsOf(db, run)]);
  if (!ingredients) throw refusal(409, whyNoPrompt(run));
  const key = run.turns[0]?.trace?.agent ?? "";
  const agent = parts.agents.get(key);
  if (!agent) throw refusal(409, `The agent "${key}" is no longer configured.`);
  const set = await settingsFor(db, run.conversationId);
  const model = modelFor(parts, agent, draft.model, set, ingredients.recipe.model);

  const deadline = AbortSignal.timeout(WITHIN_MS);
  const signal = AbortSignal.any([left, deadline]);
  const files = await fetchFiles(parts, run, ingredients, signal);
  const rebuilt = putTogether(ingredients, files);
  // The code may have taken out what must not reach a provider.
  if (rebuilt.lacksRewriting)
    throw refusal(409, "The agent's code changed this turn's messages, and that is not stored.");
  const channel = { instructions: draft.instructions?.trim() ?? set?.channel?.instructions };
  const system = systemFor(agent, rebuilt, addedInstructions({ bot: set?.bot, channel }));

  const calls: Answer["calls"] = [];
  const used: string[] = [];
  async function outputOf(toolName: string, given: unknown): Promise<ToolOutput> {
    const input = encode([given]).slice(1, -1);
    const found = await findCall(db, run.id, toolName, input, used);
    const output = found?.output as ToolOutput | undefined;
    if (found) used.push(found.id);
    const status = !output ? "unrecorded" : output.type.startsWith("error") ? "error" : "done";
    calls.push({ toolName, status, input: clip(input, MAX_INPUT_CHARS) });
    return (
      output ?? notRecorded(oldCalls.filter((it) => it.toolName === toolName && !it.depth && !used.includes(it.id)))
    );
  }
  // Neither the person nor their channel should find their limit used up by the operator.
  const { workspace } = ingredients.messages.find(({ role }) => role === "user")?.standing?.payer ?? {};
  const { text, cutBy, charges } = await parts.policy
    .paying(
      { workspace },
      (meter) =>
        rehearse({
          ...{ agent, model, system, meter, signal, log, outputOf },
          messages: [...rebuilt.messages, ...rebuilt.joined],
          tools: rebuilt.setup?.tools ?? [],
          queue: { ...parts.capacity.queueApart(), patienceMs: 0, hasWaited: () => false },
        }),
      set,
    )
    .catch((error: unknown) => {
      if (signal.aborted)
        throw refusal(504, deadline.aborted ? "The replay took too long." : "The replay was given up.");
      throw explained(parts, error);
    });

  return {
    ...{ reference: run.id, place },
    question: ingredients.messages.flatMap((it) => (it.role === "user" ? wordsOf(it) : [])).join("\n"),
    old: {
      ...{ text: run.turns.at(-1)?.answer ?? "", model: ingredients.recipe.model, ...totalOf(run.turns) },
      calls: oldCalls.flatMap(({ toolName, status, input, depth }) => (depth ? [] : { toolName, status, input })),
    },
    new: { text, model: nameOf(model), calls, ...totalOf(charges) },
    caveats: [
      ...caveatsOf({ ...rebuilt, system: [] }),
      ...(files.size < (ingredients.recipe.fileIds?.length ?? 0) ? ["A file could not be fetched again."] : []),
      ...(cutBy ? [`The new answer is incomplete: ${CUT_NOTES[cutBy]}`] : []),
    ],
  };
}
