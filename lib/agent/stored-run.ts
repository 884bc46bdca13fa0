import type { ModelMessage } from "ai";
import { encode } from "../store/postgres/index.ts";
import { allCalls, hasFiles, outputText, type Run, type ToolStep } from "../store/run.ts";
import { inKeyOrder } from "../support/key-order.ts";

/** Format 2 only adds fields, so during a deploy either release can take over the other's runs. */
export const RUN_VERSION = 2;

/** A value as a checkpoint will give it back. What the model sees now must be what it would see then. */
export const asStored = <Value>(value: Value): Value => JSON.parse(encode([value]))[0];

/** Format 1 stored its cache marks, and an image's bytes as an object of numbers. */
function upgrade(run: Run): void {
  if (run.paused) run.paused.prompt = run.paused.prompt.map(({ role, content }) => ({ role, content }) as ModelMessage);
  for (const call of allCalls(run.steps))
    if (hasFiles(call.output) && JSON.stringify(call.output).includes('{"0":'))
      call.output = { type: "text", value: outputText(call.output) };
}

function restoreKeys(steps: ToolStep[]): void {
  for (const step of steps) {
    if (step.keyOrder) step.content = inKeyOrder(step.content, step.keyOrder);
    for (const call of step.calls) {
      if (call.keyOrder) call.output = inKeyOrder(call.output, call.keyOrder);
      restoreKeys(call.delegate?.steps ?? []);
    }
  }
}

/** Readies a run, which may come from the store, for the loop. */
export function openRun(run: Run): void {
  const { version = 1 } = run;
  if (version > RUN_VERSION) throw new Error(`The run is stored in format ${version}, which needs a later release.`);
  if (version < RUN_VERSION) upgrade(run);
  run.version = RUN_VERSION;
  restoreKeys(run.steps);
}
