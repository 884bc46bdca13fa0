import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModel } from "ai";
import type { AgentOptions, ModelPicker } from "./options.ts";

export type Fallback = () => Promise<LanguageModelV4>;

export interface Agent extends Omit<AgentOptions, "model" | "knowledge"> {
  instructions: NonNullable<AgentOptions["instructions"]>;
  key: string;
  name: string;
  mcpServers: string[];
  /** The paths of its documents, unless a function names them for each turn. */
  knowledge: Set<string> | Exclude<AgentOptions["knowledge"], string[] | undefined>;
  model: LanguageModelV4 | ModelPicker;
  fallbackModels: LanguageModel[];
  /** Each loads its provider when it is first needed. */
  fallbacks: Fallback[];
  maxSteps: number;
  maxPromptTokens: number;
  /** The longest silence that is waited out, from the model or a tool. */
  timeoutMs: number;
}

/** By key. The first is the default. */
export type Agents = Map<string, Agent>;

export const defaultOf = (agents: Agents): Agent => agents.values().next().value as Agent;

/** `channelIds`: a place's own, and for a thread that is a channel too, the one that it is in. */
export const worksIn = ({ channels, everywhere }: Agent, channelIds: string[]): boolean =>
  !channels || Boolean(everywhere) || channels.some((id) => channelIds.includes(id));

export function agentOf(agents: Agents, key: string): Agent {
  const agent = agents.get(key);
  if (!agent) throw new Error(`The agent "${key}" is no longer configured.`);
  return agent;
}

/** The agent's model, unless a function picks one for each turn. */
export const fixedModelOf = ({ model }: Agent): LanguageModelV4 | undefined =>
  typeof model === "function" ? undefined : model;

/** No code of the agent's writes or changes its instructions. */
export const hasFixedInstructions = ({ instructions, prepareCall, prepareStep }: Agent): boolean =>
  typeof instructions !== "function" && !prepareCall && !prepareStep;

/** The models that messages, templates and the docs suggest. A test holds the files that cannot import this to it. */
export const SUGGESTED = {
  model: "anthropic/claude-sonnet-5-5",
  ocr: "anthropic/claude-haiku-5-5",
  transcription: "openai/gpt-transcribe",
};
