import type { ModelError } from "../model/error.ts";
import { estimateToolOutput } from "../policy/estimate.ts";
import { type Call, hasFiles, type ToolStep } from "../store/run.ts";

/** A stub takes about as much. */
const LEAST_TOKENS = 200;

const wholeResults = (steps: ToolStep[]) =>
  steps
    .flatMap(({ calls }) => calls)
    .map((call) => ({ call, tokens: call.output && !call.isShrunk ? estimateToolOutput(call.output) : 0 }))
    .filter(({ tokens }) => tokens > LEAST_TOKENS);

/** The tokens that shrinking every result would free. */
export const shrinkableTokens = (steps: ToolStep[]): number =>
  wholeResults(steps).reduce((sum, { tokens }) => sum + tokens, 0);

function shrink(calls: Call[]): boolean {
  for (const call of calls) call.isShrunk = true;
  return calls.length > 0;
}

/** Shrinks the oldest results until this many tokens are free. False if there was none to shrink. */
export function compact(steps: ToolStep[], tokens: number): boolean {
  let left = tokens;
  const oldest = wholeResults(steps).filter((result) => {
    const isNeeded = left > 0;
    left -= result.tokens;
    return isNeeded;
  });
  return shrink(oldest.map(({ call }) => call));
}

/** For a model that cannot take the images that tools returned. */
export const dropImages = (steps: ToolStep[]): boolean =>
  shrink(steps.flatMap(({ calls }) => calls).filter((call) => hasFiles(call.output) && !call.isShrunk));

/** False if no step had any. */
export function dropReasoning(steps: ToolStep[]): boolean {
  const bound = steps.filter((step) => !step.dropsReasoning && step.content.some(({ type }) => type === "reasoning"));
  for (const step of bound) step.dropsReasoning = true;
  return bound.length > 0;
}

export const isAboutReasoning = ({ refusedPrompt, message }: ModelError): boolean =>
  refusedPrompt && /thinking|signature|bound to a different|encrypted content/i.test(message);
