import type { Log } from "../../lib/contract/host.ts";
import type { SlackApi } from "./api.ts";
import type { SlackPlace } from "./place.ts";

/** What Slack shows in a thread while the bot works: a line of text and, for an agent, the stop button. */
export function createStatus(api: SlackApi, isAgent: boolean, log: Log) {
  /** Never fails, as an app with the older assistant view has no sessions. */
  async function setSession({ channel, threadTs }: SlackPlace, status: "processing" | "active"): Promise<void> {
    if (!isAgent || !threadTs) return;
    await api
      .call("agents.sessions.setStatus", { channel_id: channel, thread_ts: threadTs, status })
      .catch((error: unknown) => log.debug("The agent session's status was not set", { status, error }));
  }

  /** An empty status ends the work. */
  async function set(place: SlackPlace, status: string): Promise<void> {
    const { channel, threadTs, isGuest } = place;
    // A thread has one status, and it belongs to the thread's own conversation.
    if (!threadTs || isGuest) return;
    const session = setSession(place, status ? "processing" : "active");
    await api
      .call("assistant.threads.setStatus", { channel_id: channel, thread_ts: threadTs, status })
      .finally(() => session);
  }

  return { set, endSession: (place: SlackPlace) => setSession(place, "active") };
}
