// What Slack offers an app that is declared as an agent. None of it may fail a turn, as an app may not be one after all.
import type { Ended } from "../../lib/contract/adapter.ts";
import { isLasting } from "../../lib/contract/errors.ts";
import type { TextMessage } from "../../lib/contract/message.ts";
import { clip } from "../../lib/support/text.ts";
import { type SlackMessage, slackId, timestamp } from "./content.ts";
import { defuseMentions } from "./pings.ts";
import type { SlackPlace } from "./place.ts";
import type { Workspace } from "./workspace.ts";

const MAX_TITLE_CHARS = 80;

/** `processing` puts up the stop button, and `suspended` says that a person is awaited. */
export async function setSession(
  { api, rules, log }: Workspace,
  place: SlackPlace,
  status: "processing" | "suspended" | "active",
) {
  if (!rules.agentView || !place.threadTs) return;
  await api
    .call("agents.sessions.setStatus", { channel_id: place.channel, thread_ts: place.threadTs, status })
    .catch((error: unknown) => log.debug("The agent session's status was not set", { status, error }));
}

/** The manifest has the prompts too, but only this follows a change of the configuration. */
export async function welcome({ api, rules, log }: Workspace, channel: string): Promise<void> {
  const { title, prompts } = rules.welcome;
  if (!prompts.length) return;
  await api
    .call("assistant.threads.setSuggestedPrompts", { channel_id: channel, title, prompts })
    .catch((error: unknown) => log.warn("The suggested prompts were not set", { error }));
}

async function setTitle({ api, log }: Workspace, { channel, threadTs }: SlackPlace, question: Ended["question"]) {
  const words = (question.bareText ?? question.text).replace(/<[@#!][^<>]*> \(([^()]*)\)/g, "$1").trim();
  const title = clip(
    defuseMentions(words || (question.attachments[0]?.name ?? "")).replace(/\s+/g, " "),
    MAX_TITLE_CHARS,
  );
  if (!title || !threadTs) return;
  const args = { channel_id: channel, thread_ts: threadTs, title };
  await api
    .call("agents.sessions.rename", args)
    // A quick answer has made no session.
    .catch((error: unknown) =>
      isLasting(error) ? api.call("assistant.threads.setTitle", args) : Promise.reject(error),
    )
    .catch((error: unknown) => log.debug("The thread got no title", { error }));
}

export async function afterTurn(workspace: Workspace, place: SlackPlace, { question, isWaiting, wasWaiting }: Ended) {
  if (!workspace.rules.agentView || place.isGuest || place.viaResponseUrl) return;
  // The end of a stream makes its session active, whatever is still open.
  if (isWaiting || wasWaiting) await setSession(workspace, place, isWaiting ? "suspended" : "active");
  if (question.kind === "dm" && question.id === place.threadTs) await setTitle(workspace, place, question);
}

/** The channel or thread that is open beside a DM. Slack lists what matters most first. */
export function viewedIn({ app_context: context }: SlackMessage, dm: string): TextMessage["viewing"] {
  for (const { type, value } of context?.entities ?? []) {
    const given = type === "slack#/types/channel_id" ? { channel_id: value } : Object(value);
    const [channelId, ts] = [slackId.safeParse(given.channel_id).data, timestamp.safeParse(given.message_ts).data];
    if (channelId && channelId !== dm)
      return { channelId, link: ts && `https://slack.com/archives/${channelId}/p${ts.replace(".", "")}` };
  }
  return undefined;
}
