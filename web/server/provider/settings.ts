import * as z from "zod";
import type { Env } from "../../../lib/contract/host.ts";
import { parseConfig } from "../../../lib/support/parse.ts";
import { id } from "../../protocol.ts";

const PREFIX = "WEB_OIDC_";
const ISSUER = /^(https:\/\/[^\s/?#@]+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(\/[^\s?#]*)?$/;

const needed = z.string({ error: "is needed to sign in with OpenID Connect" });
/** By commas only, as a group's name may hold spaces. */
const list = z
  .string()
  .default("")
  .transform((text) => text.split(",").flatMap((each) => each.trim() || []));
const domain = z
  .string()
  .toLowerCase()
  .regex(/^(\*|@?[a-z\d-]+(\.[a-z\d-]+)+)$/, "must be domains, such as example.com, with commas between them")
  .transform((each) => each.replace("@", ""));

const variables = z
  .object({
    WEB_OIDC_ISSUER: needed.refine(
      (url) => ISSUER.test(url) && URL.canParse(url),
      "must be an https address, such as https://accounts.google.com",
    ),
    WEB_OIDC_CLIENT_ID: needed,
    WEB_OIDC_CLIENT_SECRET: z.string().optional(),
    WEB_OIDC_DOMAINS: list.pipe(z.array(domain)),
    WEB_OIDC_GROUPS: list,
    WEB_OIDC_GROUPS_CLAIM: z.string().default("groups"),
    WEB_OIDC_ADMINS: list,
    WEB_OIDC_SCOPES: z.string().optional(),
    WEB_OIDC_NAME: z.string().max(40).default("single sign-on"),
    WEB_OIDC_WORKSPACE: id.default("main"),
    WEB_OIDC_SESSION_HOURS: z.coerce.number().int().min(1).max(9600).default(24),
  })
  .refine((given) => given.WEB_OIDC_DOMAINS.length || given.WEB_OIDC_GROUPS.length, {
    path: ["WEB_OIDC_DOMAINS"],
    error: "or WEB_OIDC_GROUPS must say who may sign in. WEB_OIDC_DOMAINS=* lets in everyone whom the provider knows",
  });

export type ProviderSettings = NonNullable<ReturnType<typeof providerSettings>>;

/** Nothing, if no variable speaks of an OpenID Connect provider. */
export function providerSettings(env: Env) {
  const set = Object.entries(env).filter(([name, value]) => name.startsWith(PREFIX) && value);
  if (!set.length) return undefined;
  const given = parseConfig(variables, Object.fromEntries(set));
  return {
    // The library checks the provider's own word on its issuer only if it is given the issuer.
    issuer: given.WEB_OIDC_ISSUER.replace(/\/\.well-known\/openid-configuration$/, ""),
    clientId: given.WEB_OIDC_CLIENT_ID,
    clientSecret: given.WEB_OIDC_CLIENT_SECRET,
    /** Empty, if any will do. */
    domains: given.WEB_OIDC_DOMAINS.includes("*") ? [] : given.WEB_OIDC_DOMAINS,
    groups: given.WEB_OIDC_GROUPS,
    groupsClaim: given.WEB_OIDC_GROUPS_CLAIM,
    adminEmails: given.WEB_OIDC_ADMINS.filter((each) => each.includes("@")).map((each) => each.toLowerCase()),
    adminGroups: given.WEB_OIDC_ADMINS.filter((each) => !each.includes("@")),
    scopes: given.WEB_OIDC_SCOPES,
    name: given.WEB_OIDC_NAME,
    workspaceId: given.WEB_OIDC_WORKSPACE,
    sessionHours: given.WEB_OIDC_SESSION_HOURS,
  };
}
