import type { Selection } from "../../lib/store/web-records.ts";
import { type InChannel, notFound } from "./route.ts";

export async function readChannel({ web, viewer }: Pick<InChannel, "web" | "viewer">, selection: Selection) {
  const view = await web.channels.read(viewer, selection);
  if (!view) throw notFound("channel");
  return view;
}

export const tellChanged = ({ web, channel, caller }: InChannel) =>
  web.news.tellChanged(channel.key, channel.isPrivate ? caller.userId : undefined);
