import * as z from "zod";
import type { Env } from "../../lib/contract/host.ts";
import { parseConfig } from "../../lib/support/parse.ts";
import { id } from "../protocol.ts";
import { providerSettings } from "./provider/settings.ts";

/** Who the app says is calling. */
export interface WebUser {
  userId: string;
  name: string;
  /** Up to 100 letters, digits and `. _ - @ +`. People reach only their own workspace. */
  workspaceId: string;
  workspaceName?: string | undefined;
  /** An admin may delete channels. */
  isAdmin?: boolean | undefined;
  /** For `access`, `toolRules` and `approvers`. */
  roles?: string[] | undefined;
}

export interface WebOptions {
  /** Signs people in through your own app. Return nothing for a caller whom it does not know. */
  authenticate?(request: Request): WebUser | null | undefined | Promise<WebUser | null | undefined>;
  /** The roles that one of your app's users has now, for their schedules and jobs. Default: those that they had then. */
  rolesOf?(userId: string, workspaceId: string): string[] | Promise<string[]>;
  /** The origins that may frame the side panel. Default: `WEB_EMBED_ORIGINS`, or none. */
  embedOrigins?: string[];
  /** The page's list is virtualised above this many messages. Default: 100. */
  virtualiseAbove?: number;
  /** How many messages the page keeps in memory. Default: 1,000. */
  keepInMemory?: number;
  /** A line for the page to show. */
  notice?: string;
}

const origins = z.array(
  z
    .string()
    .toLowerCase()
    .regex(/^https?:\/\/(\*\.)?[a-z\d.-]+(:\d+)?\/?$/, "must be an origin, such as https://app.example.com")
    .transform((origin) => origin.replace(/\/$/, "")),
);

const hook = <Hook>() => z.custom<Hook>((it) => typeof it === "function", "must be a function").optional();

const webOptions = z.strictObject({
  authenticate: hook<WebOptions["authenticate"]>(),
  rolesOf: hook<WebOptions["rolesOf"]>(),
  embedOrigins: origins.optional(),
  virtualiseAbove: z.int().min(0).default(100),
  keepInMemory: z.int().min(100).max(100_000).default(1000),
  notice: z.string().max(300).optional(),
});

export const webUser = z.object({
  userId: z.string().min(1).max(200),
  name: z.string().min(1),
  workspaceId: id,
  workspaceName: z.string().optional(),
  isAdmin: z.boolean().optional(),
  roles: z.array(z.string()).optional(),
});

export const checkWebOptions = (options: WebOptions) => parseConfig(webOptions, options, "web()");

export type WebSettings = ReturnType<typeof webSettings>;

export function webSettings(options: ReturnType<typeof checkWebOptions>, env: Env) {
  const listed = env.WEB_EMBED_ORIGINS?.split(/[\s,;]+/).filter(Boolean) ?? [];
  const embedOrigins = options.embedOrigins ?? parseConfig(origins, listed, "WEB_EMBED_ORIGINS");
  return { ...options, embedOrigins, provider: providerSettings(env) };
}
