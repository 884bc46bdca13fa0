import type { Platforms } from "../../config/platforms.ts";
import { BOT_TARGET } from "../../store/setting-records.ts";
import { partsOf } from "../data/person.ts";

/** Its message is for the operator. */
export class Refused extends Error {
  readonly status: 400 | 404 | 409;

  constructor(status: Refused["status"], message: string) {
    super(message);
    this.status = status;
  }
}

/** Whose settings are meant. */
export interface Target {
  kind: "bot" | "channel" | "person";
  /** As it is stored, and as it stands in a route. */
  name: string;
  adapter: string;
  id: string;
  workspaceId?: string | undefined;
  answersAll?: boolean | undefined;
}

const SUBJECT = /^[\w-]{1,40}:[^\s#@<\p{Cc}][^\p{Cc}]{0,300}(?<!\s)$/u;
const FORMS = { channel: "adapter:channelId, such as slack:C0123", person: "adapter:userId, such as slack:U0123" };

/** Reads `bot`, `channels/adapter:id` or `people/adapter:id`. A stored one may be of an adapter that is off by now. */
export function readTarget(platforms: Platforms, name: string): Target {
  if (name === BOT_TARGET) return { kind: "bot", name, adapter: "", id: "" };
  const kind = name.startsWith("people/") ? "person" : "channel";
  const { adapter, id } = partsOf(name.slice(name.indexOf("/") + 1));
  const { hasWorkspaceChannels, answersAll } = platforms.get(adapter)?.adapter.traits ?? {};
  const slash = kind === "channel" && hasWorkspaceChannels ? id.indexOf("/") : -1;
  return {
    kind,
    name,
    adapter,
    answersAll,
    id: id.slice(slash + 1),
    workspaceId: slash < 0 ? undefined : id.slice(0, slash),
  };
}

/** Throws for a target at which no message could ever arrive. */
export function assertPossible(platforms: Platforms, { kind, name, adapter, id }: Target): void {
  if (kind === "bot") return;
  const platform = platforms.get(adapter);
  const pattern = platform?.adapter.traits?.ids?.[kind];
  if (!SUBJECT.test(name.slice(name.indexOf("/") + 1)) || (pattern && !pattern.test(id)))
    throw new Refused(400, `Name the ${kind} by its id, as ${FORMS[kind]}. A name will not do.`);
  if (!platform)
    throw new Refused(400, `No adapter "${adapter}" is on. There are ${[...platforms.keys()].join(", ")}.`);
}
