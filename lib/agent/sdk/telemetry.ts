import type { Telemetry, TelemetryOptions } from "ai";

type Fields = Record<string, unknown>;

const INPUTS = ["instructions", "messages", "promptMessages", "tools", "stepTools", "providerOptions", "input"];
const OUTPUTS = [
  ...["content", "text", "reasoning", "reasoningText", "files", "sources", "responseMessages", "output"],
  ...["toolCalls", "staticToolCalls", "dynamicToolCalls", "toolResults", "staticToolResults", "dynamicToolResults"],
];
/** The fields that hold events of their own. */
const NESTED = ["steps", "finalStep", "toolCall", "toolOutput", "response"];

/** A context reaches telemetry only by the keys that the options name. */
const included = (context: unknown, keys: Record<string, boolean | undefined> = {}) =>
  Object.fromEntries(Object.entries(context ?? {}).filter(([key]) => keys[key]));

const emptied = (value: unknown) => (Array.isArray(value) ? [] : typeof value === "string" ? "" : undefined);

/** An event without what the options keep from telemetry. */
function recordable(event: Fields, options: TelemetryOptions): Fields {
  const { recordInputs = true, recordOutputs = true, includeRuntimeContext } = options;
  const ofTool = (options.includeToolsContext ?? {}) as Record<string, Record<string, boolean>>;
  const hidden = ["headers", ...(recordInputs ? [] : INPUTS), ...(recordOutputs ? [] : OUTPUTS)];
  // An error or a provider's metadata may quote either.
  const isPartial = !recordInputs || !recordOutputs;
  function field(key: string, value: unknown): unknown {
    if (value === undefined) return value;
    if (hidden.includes(key) || (isPartial && key === "providerMetadata")) return emptied(value);
    if (key === "error" && isPartial) return new Error("It failed");
    if (key === "runtimeContext") return included(value, includeRuntimeContext);
    if (key === "toolContext") return included(value, ofTool[String((event.toolCall as Fields).toolName)]);
    if (key === "toolsContext")
      return Object.fromEntries(Object.entries(value ?? {}).map(([name, own]) => [name, included(own, ofTool[name])]));
    if (key === "response" && !recordOutputs) return { ...(value as Fields), messages: [] };
    if (!NESTED.includes(key)) return value;
    return Array.isArray(value) ? value.map((each) => recordable(each, options)) : recordable(value as Fields, options);
  }
  return Object.fromEntries(Object.entries(event).map(([key, value]) => [key, field(key, value)]));
}

/**
 * Passes a run's events to the AI SDK's telemetry integrations. The SDK does that only inside its own loop, and an
 * agent that does not ask for telemetry sends none, as the events hold what people wrote.
 */
export function telemetryFor(options: TelemetryOptions | undefined) {
  if (!options || options.isEnabled === false) return undefined;
  const integrations: Telemetry[] = [options.integrations ?? globalThis.AI_SDK_TELEMETRY_INTEGRATIONS ?? []].flat();
  if (!integrations.length) return undefined;
  const { functionId, recordInputs, recordOutputs } = options;
  const prepared = (event: object) => ({
    ...recordable(event as Fields, options),
    functionId,
    recordInputs,
    recordOutputs,
  });
  return {
    /** A function for each integration that listens to this event. */
    listeners(name: string, event: object): (() => unknown)[] {
      const names = name === "onStepEnd" ? [name, "onStepFinish"] : [name];
      return integrations.flatMap((integration) =>
        names.flatMap((each) => {
          const listener = (integration as Record<string, ((event: object) => unknown) | undefined>)[each];
          return listener ? () => listener.call(integration, prepared(event)) : [];
        }),
      );
    },
    /** Runs work inside each integration's context, so that its spans fall under theirs. */
    around<Result>(name: "executeTool" | "executeLanguageModelCall", event: object, work: () => PromiseLike<Result>) {
      const wrapped = integrations.reduce<() => PromiseLike<Result>>(
        (execute, integration) => () => integration[name]?.({ ...prepared(event), execute } as never) ?? execute(),
        work,
      );
      return wrapped();
    },
  };
}
