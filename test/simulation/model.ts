import { jsonSchema, tool } from "ai";
import { UnknownOutcome } from "../../lib/contract/errors.ts";
import { sleep, within } from "../../lib/support/time.ts";
import { createFakeModel } from "../../testing/model.ts";
import { createBuilds, JOB_TIMEOUT_MS } from "./outside.ts";
import { KEY } from "./stage.ts";
import { ORIGIN } from "./wire.ts";

const QUESTION = /\bq\d+\b/g;
const PADDING = "x".repeat(90);
const DONE = "It is done.";
const inputSchema = jsonSchema({ type: "object", properties: { order: { type: "string" }, step: { type: "string" } } });

/** The text of one model call. No two calls write the same word, so each word on a platform shows where it came from. */
export interface Generation {
  id: string;
  words: string[];
  /** The tags of the questions that it was asked together, and of their corrections. The last decides which tool it calls. */
  covers: string[];
  /** How many of those were corrections. */
  corrections: number;
  /** The tags of all that it was given of people's messages. */
  read: string[];
  /** No call of its could begin before this. */
  at: number;
  /** The generation that first wrote its call's input. */
  step: string | undefined;
  /** It calls a tool, so it is not yet the answer. */
  isStep: boolean;
  /** The tags for which it was told that the tool had done its work. */
  done: string[];
  /** The reports on builds that it read. */
  reports: string[];
  /** Those in the messages that the bot had stored, and not read from the platform. */
  keys: string[];
}

export const JOB_TOKEN = /tljob\w/;
export const WORD = /\b(g\d+)w\d+x*/g;

const tagsIn = (value: unknown): string[] => JSON.stringify(value ?? "").match(QUESTION) ?? [];

/** The questions with which a run began, and those that joined it. Edits of the first, and what is answered apart, are left out. */
function questionsIn(messages) {
  const noteOf = ({ role, content }) =>
    role === "user" && /(?:while you were|They have) (working|waiting|edited)/.exec(JSON.stringify(content))?.[1];
  const later = messages.findIndex((message) => message.tool_calls || noteOf(message));
  const asked = tagsIn(messages.slice(0, later < 0 ? undefined : later).findLast(({ role }) => role === "user"));
  // An edit gives the model a correction anew.
  const joined = new Set<string>();
  let note: string | undefined;
  for (const message of later < 0 ? [] : messages.slice(later)) {
    note = noteOf(message) || note;
    if (message.role === "user" && note === "working") for (const tag of tagsIn(message)) joined.add(tag);
  }
  return { covers: [...asked, ...joined], corrections: joined.size };
}

const callsIn = (messages) =>
  messages.flatMap(({ tool_calls: [call] = [] }, index) =>
    call ? { input: JSON.parse(call.function.arguments), result: messages[index + 1].content } : [],
  );

/** A model that answers tagged questions, and three tools with side effects: `ship` needs approval, and `build` makes a job. */
export function createModel(run) {
  const { random, faults } = run;
  const fake = createFakeModel({ origin: `${ORIGIN}/model` });
  const generations = new Map<string, Generation>();
  const effects: { order: string; step: string }[] = [];

  let wasProbed = false;
  const { builds, start } = createBuilds(run, DONE);

  fake.script = ({ body: { messages } }) => {
    if (JOB_TOKEN.test(JSON.stringify(messages))) run.problems.push("leaked: the model read a job's address");
    if (faults.strikes("429", "model")) return { status: 429, headers: { "retry-after": `${random.between(1, 5)}` } };
    if (faults.strikes("500", "model")) return { status: 500 };
    if (faults.isDown("model", 1)) return { status: random.pick([500, 502, 503, 529]) };
    const { covers, corrections } = questionsIn(messages);
    // The bot asks whether the model is there at all.
    wasProbed ||= !covers.length;
    if (!covers.length) return { text: "OK" };
    const question = run.acts.find(({ tag }) => tag === covers.at(-1));
    const calls = callsIn(messages);
    const own = calls.findLast(({ input }) => input.order === question?.tag);
    const isStep = Boolean(question?.tool) && (!own || own.result.includes("has written again"));
    const isLong = question?.isLong && !isStep;
    const id = `g${generations.size + 1}`;
    const count = isLong ? Math.ceil((run.stage.pageChars * random.between(8, 24)) / 1000) : random.between(3, 12);
    const length = isStep && random.chance(0.5) ? 0 : count;
    const words = Array.from({ length }, (_, index) => `${id}w${index}${isLong ? PADDING : ""}`);
    const people = JSON.stringify(messages.filter(({ role }) => role === "user"));
    const keys = people.replace(/<earlier-message.*?<\/earlier-message>/g, "").match(KEY) ?? [];
    const fresh = { order: question?.tag, step: id, key: keys.at(-1) };
    const input = own?.result.includes("no second approval") ? own.input : fresh;
    const done = calls.flatMap((call) => (call.result.includes(DONE) ? call.input.order : []));
    const firstChunkMs = random.span(20, 2000);
    const reports = calls.flatMap(({ result }) => /report \d on q\d+/.exec(result)?.[0] ?? []);
    const given = { reports, covers, corrections, keys, done, read: tagsIn(people), at: run.clock.now + firstChunkMs };
    generations.set(id, { id, words, isStep, step: isStep ? input.step : undefined, ...given });
    run.note(`the model writes ${id} for ${covers}: ${length} words${isStep ? ` and ${question.tool}` : ""}`);
    const text = words.join(" ");
    return {
      text,
      toolCalls: isStep ? [{ name: question.tool, input }] : [],
      chunkChars: Math.max(1, Math.ceil(text.length / random.between(1, 4))),
      firstChunkMs,
      chunkMs: random.span(20, 3000),
    };
  };

  function toolsFor({ cross }) {
    async function act({ order, step }, url?: string) {
      const perform = async () => {
        effects.push({ order, step });
        if (url) start(order, url);
        await sleep(random.span(10, 4000));
      };
      await within(10_000, "The tool", cross({ service: "tool", name: order, perform })).catch(() => {
        throw new UnknownOutcome("The tool's service did not answer");
      });
      return DONE;
    }
    const execute = (input) => act(input);
    async function build(input, { context }) {
      const job = await context.job({ timeoutMs: JOB_TIMEOUT_MS, title: JSON.stringify({ step: input.step }) });
      await act(input, job.url);
      return job;
    }
    return {
      build: tool({ inputSchema, execute: build }),
      refund: tool({ inputSchema, execute }),
      ship: tool({ inputSchema, execute, needsApproval: true }),
    };
  }

  return { env: fake.env, fetch: fake.fetch, generations, effects, builds, toolsFor, wasProbed: () => wasProbed };
}
