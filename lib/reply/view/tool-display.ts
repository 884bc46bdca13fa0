import type { StreamChunk } from "chat";
import type { ToolDisplayEvent, ToolDisplayFunction } from "../../config/options.ts";
import { type Call, type CallDisplay, type CallEvent, hasFailed, outputText } from "../../store/run.ts";
import { joinLines, wellFormed } from "../../support/text.ts";
import { toContent } from "../content.ts";
import { argsSummary, callCard, callState, nameOf } from "./cards.ts";
import type { ViewOptions } from "./view.ts";

type Change = Omit<CallDisplay, "turn">;

function eventOf(call: Call, event: CallEvent): ToolDisplayEvent {
  const { toolCallId, toolName, displayName, input: args } = call;
  const base = { toolCallId, toolName, displayName, args, argsSummary: argsSummary(call) };
  const text = outputText(call.output);
  if (event.kind === "result") return { ...base, ...event, resultText: text, isError: false };
  if (event.kind === "error") return { ...base, ...event, errorText: text };
  return { ...base, kind: event.kind === "request" ? "approval" : "running" };
}

function asPlainText(chunk: StreamChunk): string {
  if (chunk.type === "markdown_text") return chunk.text;
  if (chunk.type === "plan_update") return chunk.title;
  return joinLines([`${chunk.title}: ${chunk.status.replace("_", " ")}`, chunk.details, chunk.output]);
}

function custom(
  options: ViewOptions,
  display: ToolDisplayFunction,
  call: Call,
  event: CallEvent,
  isStreamOpen: boolean,
): Change {
  const { streaming, name: platform } = options.platform;
  const result = display(eventOf(call, event), { mode: streaming ? "streaming" : "static", platform });
  if (!result) return {};
  if (result.kind === "post") return { post: toContent(result.message) };
  const { chunk, openIfEmpty = true } = result;
  if (!streaming) return { post: toContent({ raw: asPlainText(chunk) }) };
  if (!openIfEmpty && !isStreamOpen) return {};
  if (chunk.type === "markdown_text") return { text: (call.display?.text ?? "") + wellFormed(chunk.text) };
  if (chunk.type === "plan_update") return { title: chunk.title };
  const { id, title, status, details, output } = chunk;
  return { task: { id, title, status, details, output } };
}

/** How an event changes what people are shown of its call. A request's own card is not part of this. */
export function displayChange(options: ViewOptions, call: Call, event: CallEvent, isStreamOpen: boolean): Change {
  const { toolDisplay } = options.platform;
  const { request } = call;
  // A job's card says all that there is to say, except that a function may show the result.
  if (request?.kind === "question" || (call.job?.turn && !(call.output && typeof toolDisplay === "function")))
    return {};
  if (typeof toolDisplay === "function") {
    try {
      return custom(options, toolDisplay, call, event, isStreamOpen);
    } catch (error) {
      options.log.error("toolDisplay failed, so the call is not shown", { error });
      return {};
    }
  }
  // The request's card says all there is to say about a call that has not been allowed to run.
  if (toolDisplay === "hidden" || (request && request.status !== "approved")) return {};
  const state = callState(call, "durationMs" in event ? event.durationMs : undefined);
  if (toolDisplay === "cards") return { post: callCard(call, state) };
  if (toolDisplay === "text") return { post: { text: `${nameOf(call)}: ${state}`, plain: true } };
  const status = call.output ? (hasFailed(call) ? "error" : "complete") : "in_progress";
  return { task: { id: call.id, title: nameOf(call), status } };
}
