// What a person asks for, what the model does about it, and the proof that it was done.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { FakeModel, ModelCall, Script } from "../testing/index.ts";
import { prose } from "./measure.ts";
import type { Room } from "./rooms.ts";

export interface Errand {
  question: string;
  file?: Uint8Array | undefined;
  /** The model's steps. The text of the last is the answer. */
  steps: Script[];
  /** What its last prompt must hold. */
  evidence: string[];
  /** Filled in as the model is asked. */
  asked: { at: number[]; bytes: number; last?: ModelCall };
}

const TICKET = /ticket-\d+-[\da-f]{8}/g;
const open = new Map<string, Errand>();
let count = 0;

/** Has the model follow the open errand whose ticket comes last in its prompt, so that many can run at once. */
export function runErrands(model: FakeModel): void {
  model.script = (call) => {
    const errand = open.get(call.prompt.match(TICKET)?.findLast((ticket) => open.has(ticket)) ?? "");
    const step = errand?.steps[errand.asked.at.length];
    if (!errand || !step) return { text: "A summary of the conversation." };
    errand.asked.at.push(performance.now());
    errand.asked.bytes += JSON.stringify(call.body).length;
    errand.asked.last = call;
    return step;
  };
}

/** Markdown in which each paragraph has a number, so that a lost or repeated one shows. */
export function answerOf(chars: number, pace: Script = {}): Script {
  let number = 0;
  return { text: `${prose(chars).replace(/\bretry\b/g, () => `n${1000 + number++}`)} n0`, chunkChars: 20, ...pace };
}

export function errand(steps: Script[] = [answerOf(300)], more: Partial<Errand> = {}): Errand {
  const ticket = `ticket-${++count}-${crypto.randomUUID().slice(0, 8)}`;
  const question = `${more.question ?? "Why did the build fail?"} See ${ticket}.`;
  const made = { steps, evidence: [], asked: { at: [], bytes: 0 }, ...more, question };
  open.set(ticket, made);
  return made;
}

export function toolErrand(name: string, { calls = 1, isSerial = false, chars = 0 } = {}): Errand {
  const orders = Array.from({ length: calls }, (_, index) => `${count}/${index}`);
  const toolCalls = orders.map((order) => ({ name, input: { order, ...(chars && { chars }) } }));
  const steps = isSerial ? toolCalls.map((call) => ({ toolCalls: [call] })) : [{ toolCalls }];
  return errand([...steps, answerOf(300)], { evidence: orders.map((order) => `Order ${order} `) });
}

export function fileErrand(bytes: number): Errand {
  const lastLine = `The log of run ${count} ends here.`;
  const file = Buffer.concat([Buffer.alloc(bytes - lastLine.length, "npm warn deprecated\n"), Buffer.from(lastLine)]);
  return errand(undefined, { file, evidence: [lastLine] });
}

export async function until<Value>(what: string, check: () => Value, pollMs = 2): Promise<NonNullable<Awaited<Value>>> {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(pollMs)) {
    const value = await check();
    if (value) return value;
  }
  return assert.fail(`Gave up waiting for ${what}.`);
}

export function forget({ question }: Errand): void {
  open.delete(question.match(TICKET)?.[0] ?? "");
}

/** Waits for the answer's last word, and throws unless all of it is shown once and the model had its evidence. */
export async function confirm(room: Room, done: Errand, pollMs?: number): Promise<void> {
  await until(`the answer to "${done.question.slice(-80)}"`, () => /\bn0\b/.test(room.shown()), pollMs);
  forget(done);
  const numbers = (text = "") => text.match(/\bn\d+\b/g)?.join();
  assert.equal(numbers(room.shown()), numbers(done.steps.at(-1)?.text), "The answer is not whole.");
  assert.equal(done.asked.at.length, done.steps.length, "The model was not asked once for each step.");
  const prompt = done.asked.last?.prompt ?? "";
  for (const text of done.evidence)
    assert(prompt.includes(text), `The model never saw "${text}" in: …${prompt.slice(-500)}`);
}
