// A run that can do nothing but ask its model. It is given no tool's code, so none can run.
import type { LanguageModelV4 } from "@ai-sdk/provider";
import { jsonSchema, type ModelMessage, type SystemModelMessage, type ToolSet } from "ai";
import { callSettingsOf } from "../config/agent-settings.ts";
import type { Agent } from "../config/agents.ts";
import type { Charge } from "../policy/meter.ts";
import { withCacheMarks } from "../prompt/cache.ts";
import type { OfferedTool } from "../prompt/recipe.ts";
import type { Call, ToolOutput } from "../store/run.ts";
import { estimateTokens } from "../support/text.ts";
import type { Cut } from "./step/finish-reason.ts";
import { callsIn, toAssistantParts } from "./step/response.ts";
import { generateStep } from "./step/step.ts";
import type { TryOptions } from "./step/tries.ts";
import { messagesOf } from "./transcript.ts";

/** It all has to fit one request to the host. */
const MAX_STEPS = 20;

/** Provider options that have the provider search, call a server, or write to a conversation that it keeps. */
const ACTS = /mcp|search|plugin|container|skill|tool(s|Config)?$|conversation|previous/i;

export interface Rehearsal extends Pick<TryOptions, "signal" | "log" | "meter" | "queue"> {
  agent: Agent;
  model: LanguageModelV4;
  system: SystemModelMessage[];
  messages: ModelMessage[];
  tools: OfferedTool[];
  outputOf(toolName: string, input: unknown): Promise<ToolOutput>;
}

const inertOptions = ({ providerOptions = {} }: Agent): Agent["providerOptions"] =>
  Object.fromEntries(
    Object.entries(providerOptions).map(([provider, options]) => [
      provider,
      Object.fromEntries(Object.entries(options).filter(([name]) => !ACTS.test(name))),
    ]),
  );

/** One that the provider would run is offered as an ordinary tool too. */
const standIns = (tools: OfferedTool[]): ToolSet =>
  Object.fromEntries(
    tools.map(({ name, description, schema = { type: "object", properties: {}, additionalProperties: true } }) => [
      name,
      { description, inputSchema: jsonSchema(schema) },
    ]),
  );

export async function rehearse(given: Rehearsal): Promise<{ text: string; cutBy: Cut | undefined; charges: Charge[] }> {
  const { agent, model, system, signal, log, meter, queue } = given;
  const tools = given.tools.length ? standIns(given.tools) : undefined;
  const messages = [...given.messages];
  const charges: Charge[] = [];
  let before = "";
  for (let left = Math.min(MAX_STEPS, agent.maxSteps); ; left--) {
    const step = await generateStep({
      ...{ model, signal, log, meter, queue, maxRetries: agent.maxRetries, onText() {}, onFailedTry() {} },
      mayBeEmpty: messages.length > given.messages.length,
      toolTokens: tools && estimateTokens(JSON.stringify(given.tools)),
      limits: () => ({ silenceMs: agent.timeoutMs }),
      requestFor: () => ({
        ...callSettingsOf(agent),
        instructions: withCacheMarks(system, system.length),
        messages: messages.length > given.messages.length ? withCacheMarks(messages, messages.length) : messages,
        ...{
          tools,
          toolChoice: tools && left === 1 ? "none" : undefined,
          output: agent.output,
          headers: agent.headers,
        },
        ...{ providerOptions: inertOptions(agent), allowSystemInMessages: agent.allowSystemInMessages },
      }),
    });
    charges.push(...step.charges);
    const asked = callsIn(step.content);
    const text = step.text.trim() || before;
    if (!asked.length || step.cutBy || left === 1)
      return { text, charges, cutBy: step.cutBy ?? (asked.length ? "steps" : undefined) };
    const calls: Call[] = [];
    for (const { toolCallId, toolName, input } of asked) {
      const output = await given.outputOf(toolName, input);
      calls.push({ id: toolCallId, toolCallId, toolName, displayName: toolName, input, output });
    }
    messages.push(...messagesOf({ text, content: await toAssistantParts(step.content), calls }));
    before = text;
  }
}
