import * as z from "zod";
import { ConfigError } from "../contract/errors.ts";

/** What was posted to a trigger. */
export interface TriggerEvent {
  headers: Headers;
  /** Exactly as it was sent, which is what a signature covers. */
  body: string;
  /** Undefined if the body is not JSON. */
  // biome-ignore lint/suspicious/noExplicitAny: only the sender's documentation knows its shape.
  json: any;
}

/** Lets an outside system start work, with `POST /api/triggers/NAME`. */
export interface Trigger {
  /** The bearer token, of at least 16 characters. While it is undefined the trigger is off. */
  secret?: string | undefined;
  /** Checks a signed webhook. Only `true` lets it in. */
  verify?(event: TriggerEvent): boolean | Promise<boolean>;
  /** The adapter's name in the configuration. */
  adapter: string;
  channelId: string;
  /** Needed only where the adapter has several. */
  workspaceId?: string | undefined;
  /** What the agent is to do. The body comes with it, as information. */
  prompt: string;
  /** The key of the agent that answers. Default: the one that would answer a person there. */
  agent?: string | undefined;
  /** The plain text of the post that opens the thread. Default: `Event from NAME`. */
  title?: string | ((event: TriggerEvent) => string | undefined | Promise<string | undefined>);
  /** Events with the same key start work once. Default: the `Idempotency-Key` header. */
  idempotencyKey?(event: TriggerEvent): string | number | undefined | Promise<string | number | undefined>;
  /** The tools that it may use as a person would. `*` matches anything. Other side effects need a named approver. */
  tools?: string[];
}

export interface TriggerOptions {
  /** By name. */
  triggers?: Record<string, Trigger>;
}

const callback = z.custom((value) => typeof value === "function", "must be a function");
const id = z.string().min(1).max(200);

export const triggerSchema = z
  .strictObject({
    // Templates leave blank variables behind.
    secret: z
      .string()
      .regex(/^(\s*|.{16,})$/s, "must be at least 16 characters. `openssl rand -hex 24` makes one.")
      .optional(),
    verify: callback.optional(),
    adapter: id,
    channelId: id,
    workspaceId: id.optional(),
    prompt: z.string().max(40_000).regex(/\S/, "must not be blank"),
    agent: id.optional(),
    title: z.union([id, callback], "must be a string or a function").optional(),
    idempotencyKey: callback.optional(),
    tools: z.array(id).optional(),
  })
  .refine((trigger) => "secret" in trigger || trigger.verify, "needs a secret or a verify function");

export function checkTriggers({ triggers = {} }: TriggerOptions, adapters: object, agents: object): void {
  for (const [name, { adapter, agent }] of Object.entries(triggers)) {
    if (!Object.hasOwn(adapters, adapter))
      throw new ConfigError(`triggers.${name}.adapter: there is no adapter called "${adapter}".`);
    if (agent && !Object.hasOwn(agents, agent))
      throw new ConfigError(`triggers.${name}.agent: there is no agent called "${agent}".`);
  }
}
