import type { Story } from "../../lib/operate/why/story.ts";
import { CommandError } from "../failure.ts";
import type { Api } from "./client.ts";

/** A link stands for its message's latest turn. */
export async function referenceOf(api: Api, given: string): Promise<string> {
  if (!given.includes("://")) return given.toLowerCase();
  const { turns, summary } = await api.json<Story>("GET", `/why?q=${encodeURIComponent(given)}`);
  const latest = turns.at(-1);
  if (!latest) throw new CommandError(`That message has no turn. ${summary}`, "notFound");
  return latest.reference;
}
