import type { Fields } from "../platform/values.ts";

const KINDS = { channel: "channels", group: "groups", im: "im", mpim: "mpim" };

/** From the page of each method. A `*` stands for the kind of its conversation. */
const SCOPE_OF_METHOD: [method: RegExp, scope: string][] = [
  [/^(chat|agents|assistant)\./, "chat:write"],
  [/^conversations\.(history|replies)$/, "*:history"],
  [/^conversations\.(info|members)$/, "*:read"],
  [/^users\.conversations$/, "*:read"],
  [/^files\.info$/, "files:read"],
  [/^files\./, "files:write"],
  [/^reactions\./, "reactions:write"],
  [/^usergroups\./, "usergroups:read"],
  [/^(users|bots)\./, "users:read"],
];

export const ALL_SCOPES = [
  ...["app_mentions:read", "assistant:write", "commands", "reactions:read"],
  ...new Set(SCOPE_OF_METHOD.flatMap(([, scope]) => Object.values(KINDS).map((kind) => scope.replace("*", kind)))),
];

export function scopeFor(
  workspace: { channels: Map<string, keyof typeof KINDS> },
  method: string,
  { channel }: Fields,
): string | undefined {
  const scope = SCOPE_OF_METHOD.find(([pattern]) => pattern.test(method))?.[1];
  return scope?.replace("*", KINDS[workspace.channels.get(String(channel)) ?? "channel"]);
}
