import * as z from "zod";
import { digest } from "../../../lib/support/crypto.ts";
import { clip } from "../../../lib/support/text.ts";
import {
  channel,
  channelChange,
  channelView,
  draftChange,
  listedChannel,
  newChannel,
  reading,
} from "../../protocol.ts";
import { readChannel, tellChanged } from "../channel.ts";
import { isWhole, refOf } from "../files.ts";
import { refusal } from "../http.ts";
import { assertAdmin, CHANNEL, type InWorkspace, isAllowed, keptOut, route, WORKSPACE } from "../route.ts";
import { checkAgent } from "../send.ts";
import { PAGE_CHAT } from "../store/channels.ts";
import { randomId } from "../tokens.ts";

const FIRST_PAGE = 50;
const GENERAL = { id: "general", name: "general", type: "general" } as const;

/** The other types are told apart by their ref. Two that are made at the same moment may still share a name. */
async function checkName({ web, workspace, caller }: InWorkspace, name: string, id: string) {
  const others = (await web.channels.list(workspace.id, caller.userId)).filter(
    (other) => other.id !== id && !other.isPrivate,
  );
  if (others.some((other) => other.type === "general" && other.name.toLowerCase() === name.toLowerCase()))
    throw refusal(409, "There is a channel of that name already.");
}

/** Returns its id. */
async function makeChat(call: InWorkspace, name = ""): Promise<string> {
  const { web, workspace, caller } = call;
  const unused = !name && (await web.channels.unusedChat(workspace.id, caller.userId));
  const id = unused || PAGE_CHAT + randomId();
  if (!(await isAllowed(call, id, true))) throw keptOut();
  await web.channels.create(workspace.id, { id, type: "general", name, owner: caller.userId });
  await web.channels.markRead({ channelKey: web.channels.keyOf(workspace.id, id), userId: caller.userId }, 0);
  return id;
}

/** Returns its id. */
async function makeChannel(call: InWorkspace, { type, ref, name }: z.infer<typeof newChannel>): Promise<string> {
  const { web, site, workspace } = call;
  const id = ref ? `${type}-${(await digest(ref)).slice(0, 24)}` : randomId().slice(0, 16);
  if (type === "agent") checkAgent(call, ref, id);
  if (!(await isAllowed(call, id))) throw keptOut();
  if (type === "general" && name) await checkName(call, name, id);
  const byDefault = (type === "agent" && site.bot.agents.get(ref ?? "")?.name) || clip(ref ?? "", 80);
  await web.channels.create(workspace.id, { id, type, ref, name: name ?? byDefault });
  return id;
}

export const channelRoutes = [
  route(
    {
      method: "GET",
      path: `${WORKSPACE}/channels`,
      summary: "Lists up to 500 channels, and the caller's latest 500 private chats",
      response: z.array(listedChannel),
    },
    async (call) => {
      const { web, workspace, caller } = call;
      const list = () => web.channels.list(workspace.id, caller.userId);
      let all = await list();
      if (!all.some(({ type, isPrivate }) => type === "general" && !isPrivate))
        all = await web.channels.create(workspace.id, GENERAL).then(list);
      const allowed = await Promise.all(all.map(({ id, isPrivate }) => isAllowed(call, id, isPrivate)));
      return all.filter((_, index) => allowed[index]);
    },
  ),

  route(
    {
      method: "POST",
      path: `${WORKSPACE}/channels`,
      summary:
        "Makes a channel or a private chat. It finds instead the channel with that ref, or a chat that is still unused",
      body: newChannel,
      response: channel,
    },
    async (call, { body }) => {
      const { web, workspace, caller } = call;
      const id = await (body.isPrivate ? makeChat(call, body.name) : makeChannel(call, body));
      const viewer = { channelKey: web.channels.keyOf(workspace.id, id), userId: caller.userId };
      await web.news.tellChanged(viewer.channelKey, body.isPrivate ? caller.userId : undefined);
      return (await readChannel({ web, viewer }, { limit: 0 })).channel;
    },
  ),

  route({ method: "GET", path: CHANNEL, summary: "Opens a channel", response: channelView }, async (call) => {
    const { isRefused: _, ...view } = await readChannel(call, { limit: FIRST_PAGE, withDraft: true });
    const ratings = call.web.hasRatings ? (view.ratings ?? {}) : undefined;
    const agents = call.site.bot.agentsIn(call.channel.id);
    return { ...view, agents, draft: view.draft ?? { text: "", files: [] }, ratings };
  }),

  route(
    {
      method: "PATCH",
      path: CHANNEL,
      summary: "Renames a channel, pins an agent or sets the caller's notifications",
      body: channelChange,
      response: channel,
    },
    async (call, { body: { name, pinnedAgent, notifyOnComplete } }) => {
      const { web, workspace, channel, viewer } = call;
      checkAgent(call, pinnedAgent, channel.id);
      if (pinnedAgent !== undefined && channel.type === "agent") throw refusal(409, "This channel has its one agent.");
      if (channel.type === "general" && !channel.isPrivate && name) await checkName(call, name, channel.id);
      await Promise.all([
        name && web.channels.rename(channel.key, name),
        pinnedAgent !== undefined && web.channels.pin(workspace.id, channel.id, channel.isPrivate, pinnedAgent ?? ""),
        notifyOnComplete !== undefined && web.channels.prefer(viewer, { notifyOnComplete }),
      ]);
      await tellChanged(call);
      return (await readChannel(call, { limit: 0 })).channel;
    },
  ),

  route(
    {
      method: "DELETE",
      path: CHANNEL,
      summary: "Erases a private chat, or for an admin a channel, with all that was said in it",
    },
    async (call) => {
      const { site, channel, callers } = call;
      if (!channel.isPrivate) assertAdmin(call);
      if (channel.id === GENERAL.id) throw refusal(409, "A workspace keeps its first channel.");
      await site.eraseConversation(channel.key);
      callers.distrust();
      await tellChanged(call);
    },
  ),

  route(
    { method: "PUT", path: `${CHANNEL}/read`, summary: "Notes how far the caller has read", body: reading },
    ({ web, viewer }, { body }) => web.channels.markRead(viewer, body.revision),
  ),

  route(
    { method: "PUT", path: `${CHANNEL}/draft`, summary: "Saves the caller's draft", body: draftChange },
    async ({ web, viewer }, { body }) => {
      // A file that is gone must not cost the text.
      const found = (await web.uploads.find(viewer, body.fileIds)).filter(isWhole);
      const files = body.fileIds.flatMap((id) => found.filter((file) => file.id === id).map(refOf));
      await web.channels.prefer(viewer, { draft: { text: body.text, files } });
    },
  ),
];
