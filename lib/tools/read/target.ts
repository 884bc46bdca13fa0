import { unlessRefused } from "../../contract/errors.ts";
import type { Readable, Wanted } from "../../contract/history.ts";
import type { Scope } from "../scope.ts";

/** As the platforms write a mention of a channel, with the name that may follow it. */
const CHANNEL_MENTION = /^<#(\w+)[|>]/;

const MAX_CHARS = 500;

const sameName = (one: string, other: string) => one.normalize().toLowerCase() === other.normalize().toLowerCase();

interface Found {
  target?: Readable | undefined;
  /** The channels that have the name, where that is more than one. */
  namesakes?: string[];
}

/** What the model's words point at, if this turn may read it. */
export async function targetOf(what: string, scope: Scope): Promise<Found> {
  const { adapter, question, audienceOf } = scope;
  const locate = async (wanted: Wanted) => adapter.history?.locate?.(question, wanted).catch(unlessRefused);
  const reach = scope.reach();
  const here = await locate("thread");

  async function readable(target: Readable | undefined) {
    if (!target) return undefined;
    // Whoever is in a public thread may read its channel. A private thread is not open to its channel in turn.
    const isHere = target.audienceChannelId === (here?.audienceChannelId ?? question.channelId);
    return isHere || (await reach.audiences()).includes(audienceOf(target.audienceChannelId)) ? target : undefined;
  }

  const words = what.trim().slice(0, MAX_CHARS);
  if (words === "thread") return { target: await readable(here) };
  if (words === "channel") return { target: await readable(await locate(words)) };
  const channelId = CHANNEL_MENTION.exec(words)?.[1];
  // A model copies a link with the markup that the platform put around it.
  const link = words.replace(/^<([^|>]*).*/s, "$1");
  if (channelId || URL.canParse(link))
    return { target: await readable(await locate(channelId ? { channelId } : { link })) };

  const name = words.replace(/^#/, "");
  const named = (await reach.channels()).filter((channel) => channel.id === name || sameName(channel.name, name));
  const located = await Promise.all(named.map(async ({ id }) => readable(await locate({ channelId: id }))));
  const open = located.filter((target) => target !== undefined);
  return open.length > 1 ? { namesakes: open.map((target) => `<#${target.channelId}>`) } : { target: open[0] };
}
