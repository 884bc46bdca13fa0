import type { Draft, Session } from "../protocol.ts";
import { Composition } from "./composition.ts";

const opened = new Map<string, Composition>();

/** Goes on with what this page has for the channel if that is newer, and otherwise with the server's draft. */
export function openComposition(session: Session, channelPath: string, draft: Draft, isEdited: boolean): Composition {
  const key = `${session.user.id} ${channelPath}`;
  const known = opened.get(key);
  const composition = known?.isAhead ? known : new Composition(channelPath, session, draft, isEdited);
  opened.set(key, composition);
  return composition;
}

function saveAll() {
  for (const composition of opened.values()) composition.saveAtOnce();
}

// A phone may end a hidden page with no further event.
document.addEventListener("visibilitychange", () => document.hidden && saveAll());
addEventListener("pagehide", saveAll);
addEventListener("beforeunload", (event) => {
  if ([...opened.values()].some(({ isUploading }) => isUploading)) event.preventDefault();
});
