import type { Role } from "../../../lib/store/web-records.ts";
import { clip, wellFormed } from "../../../lib/support/text.ts";
import type { ProviderSettings } from "./settings.ts";

export const GOOGLE = "https://accounts.google.com";

export type Claims = { iss: string; sub: string } & Record<string, unknown>;

const textOf = (claim: unknown) => (typeof claim === "string" ? wellFormed(claim).trim() : "");

/** Whether the settings let the provider's person in, and as whom. Each list that is given must match. */
export function judgeClaims(
  { domains, groups, groupsClaim, adminEmails, adminGroups }: ProviderSettings,
  claims: Claims,
): { name: string; email: string | undefined; role: Role } | "not_allowed" | "unverified" {
  // Some providers say it in a string, and Microsoft under a name of its own.
  const isVerified = String(claims.email_verified ?? claims.xms_edov) === "true";
  const address = textOf(claims.email).toLowerCase();
  const email = isVerified && address ? clip(address, 320) : undefined;
  const theirs = [claims[groupsClaim]].flat();
  const isIn = (listed: string[]) => listed.some((group) => theirs.includes(group));

  if (groups.length && !isIn(groups)) return "not_allowed";
  if (domains.length) {
    if (!domains.some((domain) => address.endsWith(`@${domain}`))) return "not_allowed";
    if (!email) return "unverified";
    // A private Google account can have a company's address, and keeps it when its owner leaves.
    if (claims.iss === GOOGLE && !claims.hd && !email.endsWith("@gmail.com")) return "not_allowed";
  }
  const name = textOf(claims.name) || textOf(claims.preferred_username) || address.split("@")[0] || "Member";
  const isAdmin = isIn(adminGroups) || (email && adminEmails.includes(email));
  return { name: clip(name, 80), email, role: isAdmin ? "admin" : "member" };
}
