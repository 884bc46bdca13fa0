import { jsonSchema, tool } from "ai";
import { UnknownOutcome } from "../../lib/contract/errors.ts";
import { sleep, within } from "../../lib/support/time.ts";
import { createFakeModel } from "../../testing/model.ts";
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
  /** The tags of the questions that it was asked together. The last decides which tool it calls. */
  covers: string[];
  /** It calls a tool, so it is not yet the answer. */
  isStep: boolean;
  /** It was told that the tool had done its work. */
  saysDone: boolean;
  /** Those in the messages that the bot had stored, and not read from the platform. */
  keys: string[];
}

export const WORD = /\b(g\d+)w\d+x*/g;

/** A model that answers tagged questions, and two tools with side effects, of which `ship` needs approval. */
export function createModel(run) {
  const { random, faults } = run;
  const fake = createFakeModel({ origin: `${ORIGIN}/model` });
  const generations = new Map<string, Generation>();
  const effects: string[] = [];

  fake.script = ({ body: { messages } }) => {
    if (faults.strikes("429", "model")) return { status: 429, headers: { "retry-after": `${random.between(1, 5)}` } };
    if (faults.strikes("500", "model")) return { status: 500 };
    if (faults.isDown("model", 1)) return { status: random.pick([500, 502, 503, 529]) };
    const covers = JSON.stringify(messages.findLast(({ role }) => role === "user")).match(QUESTION);
    // The bot asks whether the model is there at all.
    if (!covers) return { text: "OK" };
    const question = run.acts.find(({ tag }) => tag === covers.at(-1));
    const result = messages.findLast(({ role }) => role === "tool")?.content;
    const isStep = Boolean(question?.tool) && !result;
    const isLong = question?.isLong && !isStep;
    const id = `g${generations.size + 1}`;
    const count = isLong ? Math.ceil((run.stage.pageChars * random.between(8, 24)) / 1000) : random.between(3, 12);
    const length = isStep && random.chance(0.5) ? 0 : count;
    const words = Array.from({ length }, (_, index) => `${id}w${index}${isLong ? PADDING : ""}`);
    const people = JSON.stringify(messages.filter(({ role }) => role === "user"));
    const keys = people.replace(/<earlier-message.*?<\/earlier-message>/g, "").match(KEY) ?? [];
    generations.set(id, { id, words, covers, keys, isStep, saysDone: Boolean(result?.includes(DONE)) });
    run.note(`the model writes ${id} for ${covers}: ${length} words${isStep ? ` and ${question.tool}` : ""}`);
    const text = words.join(" ");
    return {
      text,
      toolCalls: isStep ? [{ name: question.tool, input: { order: question.tag, step: id, key: keys.at(-1) } }] : [],
      chunkChars: Math.max(1, Math.ceil(text.length / random.between(1, 4))),
      firstChunkMs: random.span(20, 2000),
      chunkMs: random.span(20, 3000),
    };
  };

  function toolsFor({ cross }) {
    async function execute({ order }) {
      const perform = async () => {
        effects.push(order);
        await sleep(random.span(10, 4000));
      };
      await within(10_000, "The tool", cross({ service: "tool", name: order, perform })).catch(() => {
        throw new UnknownOutcome("The tool's service did not answer");
      });
      return DONE;
    }
    return { refund: tool({ inputSchema, execute }), ship: tool({ inputSchema, execute, needsApproval: true }) };
  }

  return { env: fake.env, fetch: fake.fetch, generations, effects, toolsFor };
}
