import { EyeOff } from "lucide-react";
import { Link } from "wouter";
import type { Story } from "../../lib/operate/why/story.ts";
import type { RequestRow, Whereabouts } from "../../lib/store/console/views.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { useSetup } from "./data.tsx";
import { exactMoment, moment, sentenceCase } from "./format.ts";
import { ChannelName } from "./names.tsx";

type Outcome = Story["outcome"] | RequestRow["status"] | "settled";

const TONES: Partial<Record<Outcome, Tone>> = {
  answered: "success",
  approved: "success",
  running: "accent",
  queued: "accent",
  waiting: "accent",
  open: "accent",
  refused: "warning",
  expired: "warning",
  denied: "danger",
  failed: "danger",
  undeliverable: "danger",
};

export function Status({ of }: { of: Outcome }) {
  return <Badge tone={TONES[of]}>{sentenceCase(of)}</Badge>;
}

export function Time({ at }: { at: number }) {
  return (
    <time dateTime={new Date(at).toISOString()} title={exactMoment(at)}>
      {moment(at)}
    </time>
  );
}

/** Stands where a DM's words are missing. If they may be shown, they are missing for another reason. */
export function Hidden({ of: { isDM, mayBeDM } }: { of: Whereabouts }) {
  if (useSetup()?.showsDMs || !(isDM || mayBeDM)) return null;
  return (
    <span className="hidden-words" title="Set CONSOLE_SHOW_DMS=true to show what is written in DMs.">
      <EyeOff />
      {isDM ? "Hidden: direct message" : "Hidden for now: it may be a group DM"}
    </span>
  );
}

export function TurnLink({ reference }: { reference: string }) {
  return (
    <Link href={`/turns/${encodeURIComponent(reference)}`}>
      <code>{reference}</code>
    </Link>
  );
}

export const placeOf = (where: Whereabouts) => (
  <>
    {where.adapter} · <ChannelName of={where} />
  </>
);
