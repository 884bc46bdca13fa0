import * as z from "zod";
import { digest } from "../../../lib/support/crypto.ts";
import { clip } from "../../../lib/support/text.ts";
import { channel, channelChange, channelView, draftChange, newChannel } from "../../protocol.ts";
import { readChannel, tellChanged } from "../channel.ts";
import { isWhole, refOf } from "../files.ts";
import { refusal } from "../http.ts";
import { CHANNEL, type InChannel, isAllowed, keptOut, route, WORKSPACE } from "../route.ts";
import { checkAgent } from "../send.ts";
import { randomId } from "../tokens.ts";

const FIRST_PAGE = 50;
const GENERAL = { id: "general", name: "general", type: "general" } as const;

/** The other types are told apart by their ref. Two that are made at the same moment may still share a name. */
async function checkName({ web, workspace, caller }: Omit<InChannel, "channel" | "viewer">, name: string, id: string) {
  const others = (await web.channels.list(workspace.id, caller.userId)).filter((other) => other.id !== id);
  if (others.some((other) => other.type === "general" && other.name.toLowerCase() === name.toLowerCase()))
    throw refusal(409, "There is a channel of that name already.");
}

export const channelRoutes = [
  route(
    { method: "GET", path: `${WORKSPACE}/channels`, summary: "Lists up to 500 channels", response: z.array(channel) },
    async (call) => {
      const { web, workspace, caller } = call;
      const list = () => web.channels.list(workspace.id, caller.userId);
      let all = await list();
      if (!all.some(({ type }) => type === "general"))
        all = await web.channels.create(workspace.id, GENERAL).then(list);
      const allowed = await Promise.all(all.map(({ id }) => isAllowed(call, id)));
      return all.filter((_, index) => allowed[index]);
    },
  ),

  route(
    {
      method: "POST",
      path: `${WORKSPACE}/channels`,
      summary: "Makes a channel, or finds the one with that ref",
      body: newChannel,
      response: channel,
    },
    async (call, { body: { type, ref, name } }) => {
      const { web, site, workspace, caller } = call;
      if (type === "agent") checkAgent(call, ref);
      const id = ref ? `${type}-${(await digest(ref)).slice(0, 24)}` : randomId().slice(0, 16);
      if (!(await isAllowed(call, id))) throw keptOut();
      if (type === "general" && name) await checkName(call, name, id);
      const byDefault = (type === "agent" && site.bot.agents.get(ref ?? "")?.name) || clip(ref ?? "", 80);
      await web.channels.create(workspace.id, { id, type, ref, name: name ?? byDefault });
      const viewer = { channelKey: web.channels.keyOf(workspace.id, id), userId: caller.userId };
      return (await readChannel({ web, viewer }, { limit: 0 })).channel;
    },
  ),

  route({ method: "GET", path: CHANNEL, summary: "Opens a channel", response: channelView }, async (call) => {
    const { isRefused: _, ...view } = await readChannel(call, { limit: FIRST_PAGE, withDraft: true });
    const ratings = call.web.hasRatings ? (view.ratings ?? {}) : undefined;
    return { ...view, draft: view.draft ?? { text: "", files: [] }, ratings };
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
      checkAgent(call, pinnedAgent);
      if (pinnedAgent !== undefined && channel.type === "agent") throw refusal(409, "This channel has its one agent.");
      if (channel.type === "general" && name) await checkName(call, name, channel.id);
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
    { method: "DELETE", path: CHANNEL, summary: "Erases a channel, with all that was said in it", adminsOnly: true },
    async (call) => {
      const { site, channel, callers } = call;
      if (channel.id === GENERAL.id) throw refusal(409, "A workspace keeps its first channel.");
      await site.eraseConversation(channel.key);
      callers.distrust();
      await tellChanged(call);
    },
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
