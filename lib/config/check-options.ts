import * as z from "zod";
import { ConfigError } from "../contract/errors.ts";
import { httpUrl } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";
import { NO_ID } from "./access.ts";
import { sdkSettingsShape, unknownGuard } from "./agent-settings.ts";
import { alertShape } from "./alerts.ts";
import type { AgentOptions, AnyAdapter, BotOptions } from "./options.ts";
import { policyShape } from "./policy.ts";
import { retentionShape } from "./retention.ts";
import { scheduleShape } from "./schedules.ts";
import { rulesFor } from "./tool-rules.ts";
import { checkTriggers, triggerSchema } from "./triggers.ts";

const isFunction = (value: unknown) => typeof value === "function";
const hasMethods =
  (...names: string[]) =>
  (value: unknown) =>
    names.every((name) => isFunction((value as Record<string, unknown> | null)?.[name]));

const callback = z.custom(isFunction, "must be a function").optional();
const orFunction = (accepts: (value: unknown) => boolean, wanted: string) =>
  z.custom((value) => isFunction(value) || accepts(value), `must be ${wanted} or a function`).optional();
const handler = orFunction((value) => value === false, "false");
const count = (least: number, most: number) => z.int().min(least).max(most).optional();
const duration = count(1, Number.MAX_SAFE_INTEGER);
const history = z.strictObject({ maxMessages: count(0, 1000), ttlMs: duration }).optional();
const NAME = /^[a-z\d][\w-]{0,39}$/i;

const ids = z.array(z.string().min(1)).optional();
const idsUnlike = (wrong: RegExp) =>
  z.array(
    z
      .string()
      .min(1)
      .refine((id) => !wrong.test(id), {
        error: ({ input }) => `"${input}" is not an id, so it would match nothing. Give the platform's own id`,
      }),
  );
const channelIds = idsUnlike(NO_ID).optional();
/** Web chat's roles are an app's own words, and may hold spaces. */
const peopleIds = idsUnlike(/^[#@][^:]*$|^<.*>$/);
const someIds = peopleIds.min(1).optional();
const optionalFlag = z.boolean().optional();
const isTools = (value: unknown) =>
  typeof value === "object" &&
  value !== null &&
  Object.values(value).every((tool) => tool?.inputSchema || tool?.type === "provider");

const toolRule = z.strictObject({
  needsApproval: optionalFlag,
  readOnly: optionalFlag,
  roles: peopleIds.optional(),
  channels: channelIds,
  approvers: someIds,
  timeoutMs: count(1, 2 ** 31 - 1),
});

const mcpServer = z.strictObject({
  url: httpUrl,
  headers: z.record(z.string(), z.string()).optional(),
  oauth: z
    .strictObject({
      mode: z.enum(["shared", "user"]),
      clientId: z.string().optional(),
      clientSecret: z.string().optional(),
      issuer: httpUrl.optional(),
      scope: z.string().optional(),
    })
    .optional(),
});

const modelWith = (method: string, ...others: unknown[]) =>
  z.custom(
    (value) => typeof value === "string" || others.includes(value) || hasMethods(method)(value),
    "must be a string or an AI SDK model",
  );

const isInstructions = (value: unknown) =>
  typeof value === "string" ||
  [value].flat().every((message) => typeof (message as { content?: unknown } | null)?.content === "string");

const isStrings = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((each) => typeof each === "string");

const agentSettings = z.strictObject({
  ...sdkSettingsShape,
  name: z.string().min(1).optional(),
  instructions: orFunction(isInstructions, "a string, system messages"),
  model: orFunction((value) => typeof value === "string" || hasMethods("doStream")(value), "a string, an AI SDK model"),
  fallbackModels: z.array(modelWith("doStream")).optional(),
  description: z.string().optional(),
  tools: orFunction(isTools, "AI SDK tools by name"),
  toolRules: z.record(z.string(), z.union([z.boolean(), toolRule], "must be true, false or a rule")).optional(),
  mcpServers: ids,
  agents: ids,
  knowledge: orFunction((value) => isStrings(value) && !value.includes(""), "a list of files and folders"),
  channels: channelIds,
  everywhere: optionalFlag,
  askUser: optionalFlag,
  contextWindow: duration,
  maxPromptTokens: count(1000, 100_000_000),
  maxSteps: count(1, 1000),
});

const agent = z
  .custom(
    (value) => !hasMethods("stream")(value) && !hasMethods("generate")(value),
    "only a ToolLoopAgent shows its settings, which the bot needs in order to run it step by step. Call any other agent in a handler, and give its stream to thread.post",
  )
  .pipe(agentSettings);

const cors = z
  .strictObject({
    origin: orFunction((value) => typeof value === "string" || isStrings(value), "a string, a list"),
    allowMethods: orFunction(isStrings, "a list"),
    allowHeaders: z.array(z.string()).optional(),
    exposeHeaders: z.array(z.string()).optional(),
    maxAge: count(0, Number.MAX_SAFE_INTEGER),
    credentials: z.boolean().optional(),
  })
  .refine(({ credentials, origin = "*" }) => !credentials || origin !== "*", "credentials need named origins");

const TOOL_DISPLAYS = ["cards", "text", "timeline", "grouped", "hidden"];
const platformId = z.string().regex(/^[\w:.-]+$/);

const isAdapter = (value: unknown) => hasMethods("create")(value) || hasMethods("handleWebhook")(value);

const adapterOptions = z.strictObject({
  adapter: z.custom(isAdapter, 'must be an adapter, such as slack() from "threadline/slack"'),
  toolDisplay: orFunction((value) => TOOL_DISPLAYS.includes(value as string), TOOL_DISPLAYS.join(", ")),
  cards: optionalFlag,
  formatToolCall: callback,
  typingStatus: orFunction((value) => typeof value === "boolean", "true, false"),
  approvers: someIds,
  autoRespond: channelIds,
  allowBots: peopleIds.optional(),
  sharedChannels: z.union([z.literal("public"), channelIds], 'must be a list of channel ids, or "public"').optional(),
  handOff: z
    .union([z.strictObject({ user: platformId }), z.strictObject({ role: platformId })], "must be { user } or { role }")
    .optional(),
  feedback: z.boolean().optional(),
  gateway: z.boolean().optional(),
  cors: cors.optional(),
  formatError: callback,
  streaming: z
    .union([z.boolean(), z.strictObject({ updateIntervalMs: duration })], "must be true, false or { updateIntervalMs }")
    .optional(),
  textFormat: z.enum(["markdown", "plain"]).optional(),
});

const channels = z.strictObject({
  adapters: z.record(
    z.string().regex(NAME),
    z.preprocess((value) => (isAdapter(value) || isFunction(value) ? { adapter: value } : value), adapterOptions),
  ),
  handlers: z
    .strictObject({
      onMention: handler,
      onDirectMessage: handler,
      onSubscribedMessage: handler,
      onReaction: handler,
      onAction: handler,
    })
    .optional(),
  state: z
    .custom(
      hasMethods("connect", "get", "set", "delete", "setIfNotExists", "acquireLock", "extendLock"),
      "must be a Chat SDK state adapter",
    )
    .optional(),
  tools: optionalFlag,
  inlineMedia: orFunction(isStrings, "a list of types"),
  inlineLinks: z
    .array(
      z.union(
        [z.string().min(1), z.strictObject({ match: z.string().min(1), mimeType: z.string().min(1) })],
        "must be a domain or { match, mimeType }",
      ),
    )
    .optional(),
  threadReplies: z.enum(["auto", "all", "mentions"]).optional(),
  maxBotTurns: count(1, 1000),
  requestTtlMs: count(1, 365 * 24 * 3_600_000),
  userName: z.string().min(1).optional(),
  threadContext: z.strictObject({ maxMessages: count(0, 99), addSystemMessage: z.boolean().optional() }).optional(),
  chatOptions: z
    .strictObject({
      dedupeTtlMs: duration,
      fallbackStreamingPlaceholderText: z.string().max(1000).nullish(),
      lockScope: orFunction((value) => value === "thread" || value === "channel", '"thread", "channel"'),
      messageHistory: history,
      threadHistory: history,
      streamingUpdateIntervalMs: duration,
    })
    .optional(),
  resolveResourceId: callback,
  resolveThreadId: callback,
  waitUntil: callback,
  resolveWaitUntil: callback,
});

const botOptions = z.strictObject({
  id: z.string().regex(NAME, "must be up to 40 letters, digits, - and _").optional(),
  agents: z.record(z.string().regex(NAME), agent).optional(),
  models: z.record(z.string().min(1), modelWith("doStream")).optional(),
  media: z
    .strictObject({
      maxFileBytes: duration,
      ocr: modelWith("doStream", false).optional(),
      transcription: modelWith("doGenerate", false).optional(),
      mergeStrategy: z.enum(["merge_all", "per_file", "per_line"]).optional(),
    })
    .optional(),
  memory: z
    .strictObject({
      tools: optionalFlag,
      toolResults: optionalFlag,
      summaries: z
        .union([z.boolean(), z.strictObject({ model: modelWith("doStream") })], "must be true, false or { model }")
        .optional(),
      maxSearches: count(1, 1000),
    })
    .optional(),
  knowledge: z.record(z.string(), z.string()).optional(),
  knowledgeUrl: callback,
  mcpServers: z.record(z.string().regex(NAME), mcpServer).optional(),
  triggers: z.record(z.string().regex(NAME), triggerSchema).optional(),
  channels,
  ...policyShape,
  ...alertShape,
  ...scheduleShape,
  ...retentionShape,
});

function checkDelegation(agents: Record<string, AgentOptions>, path: string[]): void {
  const key = path.at(-1) ?? "";
  for (const other of agents[key]?.agents ?? []) {
    if (!Object.hasOwn(agents, other))
      throw new ConfigError(`agents.${key}.agents: there is no agent called "${other}".`);
    if (other === "user")
      throw new ConfigError(`agents.${key}.agents: the tool ask_user exists already. Rename that agent.`);
    if (path.includes(other))
      throw new ConfigError(`agents.${key}.agents: ${[...path, other].join(" → ")} is a circle.`);
    checkDelegation(agents, [...path, other]);
  }
}

function checkGuards(key: string, agent: AgentOptions): void {
  for (const [name, tool] of Object.entries(typeof agent.tools === "object" ? agent.tools : {})) {
    const rule = rulesFor(agent, name);
    const guard = rule && unknownGuard(tool, rule);
    if (guard)
      throw new ConfigError(
        `agents.${key}.tools.${name}.${guard} cannot be honoured, and the tool would run without it. Remove it, or say in toolRules whether ${name} needsApproval.`,
      );
  }
}

/** For the settings that an agent's own code gives as it runs. */
export const checkSettings = (settings: object, source: string): void =>
  void parseConfig(agentSettings, settings, source);

/** Throws a `ConfigError` that names each option that is wrong. */
export function checkOptions(options: BotOptions<AnyAdapter>): void {
  parseConfig(botOptions, options);
  const { agents = {} } = options;
  checkTriggers(options, options.channels.adapters, agents);
  for (const [key, agent] of Object.entries(agents)) {
    checkDelegation(agents, [key]);
    checkGuards(key, agent);
  }
}
