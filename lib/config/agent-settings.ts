import type { LanguageModelCallOptions, Tool, ToolLoopAgent } from "ai";
import * as z from "zod";
import type { AgentOptions, ToolRule } from "./options.ts";

// The settings that an agent shares with the AI SDK's `ToolLoopAgent`.

export const CALLBACKS = [
  ...(["onStart", "onStepStart", "onLanguageModelCallStart", "onLanguageModelCallEnd"] as const),
  ...(["onToolExecutionStart", "onToolExecutionEnd", "onStepEnd", "onStepError"] as const),
  ...(["onWarning", "onError", "onAbort", "onEnd"] as const),
];

export type CallbackName = (typeof CALLBACKS)[number];

/** The SDK's older names, which it still takes. */
const RENAMED = {
  experimental_telemetry: "telemetry",
  experimental_repairToolCall: "repairToolCall",
  experimental_onStart: "onStart",
  experimental_onStepStart: "onStepStart",
  onStepFinish: "onStepEnd",
  onFinish: "onEnd",
} as const;

export function withCurrentNames<Settings extends object>(settings: Settings): Settings {
  const given = settings as Record<string, unknown>;
  const renamed = Object.entries(RENAMED).filter(([old, name]) => given[old] && !given[name]);
  return { ...settings, ...Object.fromEntries(renamed.map(([old, name]) => [name, given[old]])) };
}

export function callSettingsOf(settings: LanguageModelCallOptions): LanguageModelCallOptions {
  const { maxOutputTokens, temperature, topP, topK, presencePenalty, frequencyPenalty } = settings;
  const { stopSequences, seed, reasoning } = settings;
  return {
    maxOutputTokens,
    temperature,
    topP,
    topK,
    presencePenalty,
    frequencyPenalty,
    stopSequences,
    seed,
    reasoning,
  };
}

/** No type arguments, not even `any`, fit an agent whose settings name its tools, as `toolApproval` does. */
export type AnyToolLoopAgent = Pick<ToolLoopAgent, "version"> & { settings: object };

const isToolLoopAgent = (agent: unknown): agent is AnyToolLoopAgent =>
  (agent as AnyToolLoopAgent | null)?.version === "agent-v1" && Boolean((agent as AnyToolLoopAgent).settings);

/** A `ToolLoopAgent` is its settings. Inside the SDK it would use the telemetry that is registered, so it does here. */
export function optionsOf(agent: AgentOptions | AnyToolLoopAgent): AgentOptions {
  if (!isToolLoopAgent(agent)) return agent;
  const settings = withCurrentNames(agent.settings as AgentOptions);
  return { ...settings, telemetry: settings.telemetry ?? {} };
}

const KNOWN_GUARDS = ["needsApproval", "requireApproval", "needsApprovalFn"];
const GUARD = /approv|confirm|consent|guard|suspend|permission|authori[sz]/i;

/** The name under which another framework's tool declares a guard that would not be kept here. */
export function unknownGuard(tool: Tool, rule: ToolRule): string | undefined {
  // A rule that speaks of approvals shows that someone has weighed the matter.
  if (rule.needsApproval !== undefined) return undefined;
  const [name] =
    Object.entries(tool).find(([key, value]) => value && GUARD.test(key) && !KNOWN_GUARDS.includes(key)) ?? [];
  return name;
}

const isObject = (value: unknown) => typeof value === "object" && value !== null;
const isFunction = (value: unknown) => typeof value === "function";
const callback = z.custom(isFunction, "must be a function").optional();
const record = z.custom(isObject, "must be an object").optional();
const names = z.array(z.string()).optional();
const milliseconds = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);
const refused = (why: string) => z.undefined(`cannot be honoured, because ${why}`).optional();

const status = z.enum(["not-applicable", "approved", "denied", "user-approval"]);
const isApproval = (value: unknown) =>
  value === undefined ||
  isFunction(value) ||
  status.safeParse((value as { type?: unknown } | null)?.type ?? value).success;

export const sdkSettingsShape = {
  id: z.string().optional(),
  maxOutputTokens: z.int().min(1).max(10_000_000).optional(),
  temperature: z.number().min(0).optional(),
  topP: z.number().optional(),
  topK: z.number().optional(),
  presencePenalty: z.number().optional(),
  frequencyPenalty: z.number().optional(),
  stopSequences: names,
  seed: z.int().optional(),
  reasoning: z.enum(["provider-default", "none", "minimal", "low", "medium", "high", "xhigh", "max"]).optional(),
  providerOptions: z.record(z.string(), z.custom(isObject, "must be an object of that provider's options")).optional(),
  headers: z.record(z.string(), z.string().optional()).optional(),
  maxRetries: z.int().min(0).max(100).optional(),
  timeout: z
    .union(
      [
        milliseconds,
        z
          .strictObject({
            ...{ totalMs: milliseconds, stepMs: milliseconds, firstChunkMs: milliseconds, chunkMs: milliseconds },
            ...{ toolMs: milliseconds, tools: z.record(z.string(), milliseconds) },
          })
          .partial(),
      ],
      "must be milliseconds, or an object of them",
    )
    .optional(),
  toolChoice: z
    .union(
      [z.enum(["auto", "none", "required"]), z.strictObject({ type: z.literal("tool"), toolName: z.string() })],
      'must be auto, none, required or { type: "tool", toolName }',
    )
    .optional(),
  activeTools: names,
  toolOrder: names,
  toolCallConcurrency: z.int().min(1).optional(),
  toolApproval: z
    .union(
      [
        z.custom(isFunction),
        z.record(z.string(), z.custom(isApproval, `must be a function or ${status.options.join(", ")}`)),
      ],
      "must be a function, or a status or a function for each tool",
    )
    .optional(),
  stopWhen: z
    .custom((value) => [value].flat().every(isFunction), "must be a stop condition, or a list of them")
    .optional(),
  output: z
    .custom(
      (value) => isFunction((value as AgentOptions["output"])?.parseCompleteOutput),
      "must come from Output, such as Output.object()",
    )
    .optional(),
  telemetry: record,
  runtimeContext: record,
  toolsContext: record,
  callOptionsSchema: z.custom((value) => isObject(value) || isFunction(value), "must be a schema").optional(),
  allowSystemInMessages: z.boolean().optional(),
  prepareCall: callback,
  prepareStep: callback,
  repairToolCall: callback,
  experimental_refineToolInput: record,
  experimental_download: callback,
  // Approvals never pass through a client here, so there is nothing that it would have to sign.
  experimental_toolApprovalSecret: z.unknown().optional(),
  experimental_toolCallers: refused(
    "a tool that another tool calls would pass by approvals and checkpoints. For Anthropic's code execution, give the tool providerOptions.anthropic.allowedCallers",
  ),
  include: z
    .record(
      z.string(),
      z.literal(false, "cannot be honoured, because requests and raw responses are not kept").optional(),
    )
    .optional(),
  _internal: refused("it is for the AI SDK's own tests"),
  ...Object.fromEntries(CALLBACKS.map((name) => [name, callback])),
  ...Object.fromEntries(Object.keys(RENAMED).map((name) => [name, name.includes("telemetry") ? record : callback])),
};
