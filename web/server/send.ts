import type { Author, Given, Message, TextMessage } from "../../lib/contract/message.ts";
import type { IncomingMessage } from "../../lib/store/records.ts";
import { FOR_GOOD } from "../../lib/store/web-records.ts";
import { digest } from "../../lib/support/crypto.ts";
import type { Decision, FileRef, Press } from "../protocol.ts";
import { tellChanged } from "./channel.ts";
import type { WebPlace } from "./context.ts";
import { refusal } from "./http.ts";
import { checkAfresh } from "./recheck.ts";
import { type InChannel, notFound } from "./route.ts";

const REF_NAMES: Record<string, string> = { issue: "issueId", "mini-apps": "appId" };

/** What a message, a click and a stop have in common. */
function blank(call: InChannel, clientId: string) {
  const { caller, workspace, channel } = call;
  const id = `${caller.userId}~${clientId}`;
  const sentAt = Date.now();
  return {
    ...{ id, sentAt, position: String(sentAt), isTimedHere: true },
    ...{ author: caller.author, text: "", attachments: [], quotes: [] },
    ...{ workspaceId: workspace.id, channelId: channel.id, threadId: channel.id },
    kind: channel.isPrivate ? "dm" : "mention",
    isDM: channel.isPrivate,
    inThread: false,
    place: {
      channelKey: channel.key,
      cause: id,
      userId: caller.userId,
      ...(channel.isPrivate && { owner: caller.userId }),
    },
  } satisfies TextMessage<WebPlace>;
}

/** Stores a message through the inbox, as a webhook's would be. Returns its id. `again` follows a change of role. */
async function submit(
  call: InChannel,
  message: Message<WebPlace> & Pick<IncomingMessage, "echo" | "asksAgain" | "tookEffect" | "discards">,
  again: (call: InChannel) => Promise<string> = () => Promise.reject(notFound("channel")),
): Promise<string> {
  const { site } = call;
  const { body, isIgnored } = await site.accept({
    message,
    decline: (sentence, mayPass) => refusal(mayPass ? 503 : 403, sentence),
  });
  if (body) throw body;
  // A change that starts no turn counts as ignored too.
  if (isIgnored && !message.isEdit && !message.isDeleted) return again(await checkAfresh(call));
  site.host.waitUntil(tellChanged(call));
  return message.id;
}

export function checkAgent({ site }: Pick<InChannel, "site">, key: string | null | undefined, channelId: string): void {
  const keys = site.bot.agentsIn(channelId).map((agent) => agent.key);
  if (key && !keys.includes(key))
    throw refusal(400, `There is no agent called "${key}". There are: ${keys.join(", ")}.`);
}

/** The first agent that is written as `@key`, outside code. */
function mentionedAgent({ site }: InChannel, text: string): string | undefined {
  const keys = new Map([...site.bot.agents.keys()].map((key) => [key.toLowerCase(), key]));
  const prose = text.replace(/```.*?(```|$)|`[^`\n]*`/gs, " ");
  for (const [, name = ""] of prose.matchAll(/(?<![\w@/.-])@([\w-]{1,40})/g)) {
    if (keys.has(name.toLowerCase())) return keys.get(name.toLowerCase());
  }
  return undefined;
}

/** `tookEffect` makes it a question that is asked again, whose answer asks before it uses those tools. */
type More = Given & Pick<Author, "timeZone"> & Pick<IncomingMessage, "tookEffect">;

function written(call: InChannel, clientId: string, text: string, files: FileRef[], more: More) {
  const { timeZone, tookEffect, ...given } = more;
  const { caller, workspace, channel, viewer } = call;
  const agent = channel.type === "agent" ? (channel.ref ?? undefined) : (given.agent ?? mentionedAgent(call, text));
  // The turn itself says so when an agent does not work here.
  if (!call.site.bot.agents.has(agent ?? "")) checkAgent(call, agent, channel.id);
  const refName = REF_NAMES[channel.type];
  const ids = {
    workspaceId: workspace.id,
    conversationId: channel.id,
    ...given.ids,
    ...(refName && { [refName]: channel.ref ?? undefined }),
  };
  const author = { id: caller.userId, name: caller.author.name, isAdmin: workspace.role === "admin" || undefined };
  const body = { kind: "message", clientId, author, text, files };
  const message = blank(call, clientId);
  const echo = { ...viewer, id: message.id, body };
  return {
    ...message,
    author: { ...message.author, timeZone },
    text,
    attachments: files,
    given: { ...given, agent, ids },
    ...(tookEffect && { tookEffect, asksAgain: clientId }),
    echo,
  };
}

/** It may rest on an earlier check of its sender, so the store makes sure that they still have that role. */
export function sendMessage(
  call: InChannel,
  clientId: string,
  text: string,
  files: FileRef[],
  more: More,
): Promise<string> {
  const { echo, ...message } = written(call, clientId, text, files, more);
  const again = (now: InChannel) => sendMessage(now, clientId, text, files, more);
  return submit(call, { ...message, echo: { ...echo, role: call.workspace.role } }, again);
}

/** What a message was sent with, as far as the bot still has it. */
async function givenWith({ web, channel, site: { bot } }: InChannel, id: string): Promise<Given> {
  const { agent = "", model = "", ids } = await web.asked.given(channel.key, id);
  return {
    agent: bot.agents.has(agent) ? agent : undefined,
    model: bot.models.includes(model) ? model : undefined,
    ids,
  };
}

/** For a new message that repeats an earlier one. */
export async function retryOf(call: InChannel, id: string): Promise<More> {
  const [given, tookEffect] = await Promise.all([givenWith(call, id), call.web.asked.tookEffect(call.channel.key, id)]);
  return { ...given, tookEffect };
}

async function ownMessage({ web, channel, caller }: InChannel, id: string) {
  const entry = await web.channels.publicEntry(channel.key, id);
  if (entry?.kind !== "message") throw notFound("message");
  if (entry.author.id !== caller.userId) throw refusal(403, "Only its author can change a message.");
  return entry;
}

/** The same text again changes nothing, so a request that got no answer can be repeated. */
export async function sendEdit(call: InChannel, id: string, text: string, timeZone: string | undefined) {
  const old = await ownMessage(call, id);
  if (text === old.text) return;
  if (!text.trim() && !old.files.length) throw refusal(400, "A message cannot be empty. Delete it instead.");
  const given = await givenWith(call, id);
  if (mentionedAgent(call, text) !== mentionedAgent(call, old.text)) given.agent = undefined;
  const { echo, ...message } = written(call, old.clientId, text, old.files, { ...given, timeZone });
  const body = { ...echo.body, isEdited: true };
  const asksAgain = await digest(`${old.revision} ${text}`);
  await submit(call, { ...message, isEdit: true, asksAgain, echo: { ...echo, body, sequence: message.sentAt } });
}

export async function sendDeletion(call: InChannel, id: string) {
  const { clientId, files } = await ownMessage(call, id);
  const echo = { ...call.viewer, id, fence: FOR_GOOD };
  const discards = files.map((file) => file.id);
  await submit(call, { ...blank(call, clientId), kind: "subscribed", isDeleted: true, echo, discards });
}

export const sendStop = (call: InChannel, clientId: string) =>
  submit(call, { ...blank(call, clientId), text: "stop", isStopButton: true });

export function sendDecision(call: InChannel, requestId: string, { clientId, approve, choice, answer }: Decision) {
  const picked = approve === undefined ? String(choice ?? "") : approve ? "yes" : "no";
  return submit(call, { ...blank(call, clientId), kind: "click", click: { requestId, choice: picked, answer } });
}

/** A handler trusts a press's value, as platforms sign it. So only what the card offers is taken. */
export async function sendPress(call: InChannel, messageId: string, { clientId, actionId, value }: Press) {
  const card = await call.web.channels.publicEntry(call.channel.key, messageId);
  const controls = (card?.kind === "notice" && card.controls) || [];
  const isOffered = controls.some(
    (control) =>
      control.actionId === actionId &&
      !control.isDisabled &&
      (control.options ?? [control]).some((each) => each.value === value),
  );
  if (!isOffered) throw notFound("button");
  return submit(call, { ...blank(call, clientId), kind: "click", action: { actionId, value, messageId } });
}
