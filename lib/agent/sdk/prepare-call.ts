import { asSchema, type ModelMessage } from "ai";
import { CALLBACKS, sdkSettingsShape, withCurrentNames } from "../../config/agent-settings.ts";
import type { Agent } from "../../config/agents.ts";
import { checkSettings } from "../../config/check-options.ts";
import type { AgentOptions, Context } from "../../config/options.ts";

/** Each in place of a function of the context that may have given it. */
type Resolved = Pick<AgentOptions, "model" | "instructions" | "tools">;

/** The SDK keeps callbacks from `prepareCall`, and it never sees the bot's own options, such as `toolRules`. */
const isOpen = (name: string) =>
  name in sdkSettingsShape && name !== "prepareCall" && !(CALLBACKS as string[]).includes(name);

const pick = (settings: object, isWanted: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => isWanted(name)));

/** Lets the agent's `prepareCall` change its settings for one turn. The call's options are the request's context. */
export async function prepareCall(
  agent: Agent,
  resolved: Resolved,
  messages: ModelMessage[],
  { requestContext }: Context,
) {
  const given = Object.fromEntries(requestContext);
  const checked = agent.callOptionsSchema && (await asSchema(agent.callOptionsSchema).validate?.(given));
  if (checked && !checked.success)
    throw new Error(`requestContext does not match agents.${agent.key}.callOptionsSchema.`, { cause: checked.error });
  const call = { ...pick(agent, isOpen), ...resolved, messages, options: checked ? checked.value : given };
  const result = ((await agent.prepareCall?.(call as never)) ?? call) as typeof call & {
    prompt?: string | ModelMessage[];
  };
  const { messages: returned = messages, prompt = returned, options: _options, ...settings } = result;
  checkSettings(settings, `agents.${agent.key}.prepareCall`);
  const { model = resolved.model, instructions = resolved.instructions, tools } = settings;
  return {
    // As in the SDK, a setting that it leaves out is removed.
    agent: { ...pick(agent, (name) => !isOpen(name)), ...pick(withCurrentNames(settings), isOpen) } as unknown as Agent,
    resolved: { model, instructions, tools },
    messages: typeof prompt === "string" ? [{ role: "user" as const, content: prompt }] : prompt,
  };
}
