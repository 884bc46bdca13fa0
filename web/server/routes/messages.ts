import * as z from "zod";
import { streamOf } from "../../../lib/support/bytes.ts";
import { onAbort } from "../../../lib/support/time.ts";
import {
  channelEvent,
  decision,
  entryPage,
  messageChange,
  newMessage,
  pageQuery,
  press,
  sent,
  stopping,
  toolCall,
  trace,
} from "../../protocol.ts";
import { readChannel } from "../channel.ts";
import { fileResponse, wholeFiles } from "../files.ts";
import { eventStream, isRefusal } from "../http.ts";
import { whileAllowed } from "../recheck.ts";
import { CHANNEL, type InChannel, notFound, param, route } from "../route.ts";
import { retryOf, sendDecision, sendDeletion, sendEdit, sendMessage, sendPress, sendStop } from "../send.ts";
import { watch } from "../watch.ts";

/** Then the page connects again, which checks its caller afresh and replaces a subscription that died unnoticed. */
const STREAM_MS = 20 * 60_000;

const eventQuery = z.object({ after: z.coerce.number().int().min(0).default(0), withList: z.stringbool().optional() });

/** A trace, a call and an artifact all start with the reference of a turn, which must be one of this channel's. */
async function ofChannel<T>(call: InChannel, what: string, read: (id: string) => Promise<T | undefined>): Promise<T> {
  const id = param(call, "id");
  const isOwn = await call.web.channels.hasTurn(call.channel.key, id.split("-")[0] ?? "");
  const found = isOwn && (await read(id));
  if (!found) throw notFound(what);
  return found;
}

export const messageRoutes = [
  route(
    {
      method: "GET",
      path: `${CHANNEL}/entries`,
      summary: "A page of entries, before or after a position",
      query: pageQuery,
      response: entryPage,
    },
    async (call, { query }) => {
      const { entries, hasMore } = await readChannel(call, query);
      return { entries, hasMore };
    },
  ),

  route(
    {
      method: "GET",
      path: `${CHANNEL}/events`,
      summary: "All that happens after a revision. Connect again when it ends",
      query: eventQuery,
      response: channelEvent,
      gives: "text/event-stream",
    },
    async (call, { query }) =>
      eventStream(call.site.host, async function* (signal) {
        const expiry = new AbortController();
        onAbort(signal, () => expiry.abort());
        const timer = setTimeout(() => expiry.abort(), STREAM_MS);
        try {
          yield* watch(call, { revision: query.after, withList: query.withList }, expiry.signal);
        } catch (error) {
          // The page connects again, and learns of a refusal then.
          if (!isRefusal(error)) call.web.log.warn("A page's stream ended early", { error });
        } finally {
          clearTimeout(timer);
        }
      }),
  ),

  route(
    {
      method: "POST",
      path: `${CHANNEL}/messages`,
      summary: "Sends a message. Sending it again with its clientId is safe",
      body: newMessage,
      response: sent,
      isHurried: true,
    },
    async (call, { body: { clientId, text, fileIds, agent, retries, timeZone } }) => {
      const files = await wholeFiles(call.web, call.viewer, fileIds);
      const before = retries ? await retryOf(call, retries) : {};
      return {
        id: await sendMessage(call, clientId, text, files, { ...before, agent: agent ?? before.agent, timeZone }),
      };
    },
  ),

  route(
    {
      method: "PATCH",
      path: `${CHANNEL}/messages/:id`,
      summary:
        "Edits the caller's own message. A new answer replaces the old, and asks before it repeats a side effect",
      body: messageChange,
    },
    (call, { body }) => sendEdit(call, param(call, "id"), body.text, body.timeZone),
  ),

  route(
    {
      method: "DELETE",
      path: `${CHANNEL}/messages/:id`,
      summary: "Deletes the caller's own message, with its answer and files",
    },
    (call) => sendDeletion(call, param(call, "id")),
  ),

  route(
    {
      method: "POST",
      path: `${CHANNEL}/stop`,
      summary: "Stops the answer that is being written",
      body: stopping,
      response: sent,
    },
    async (call, { body }) => ({ id: await sendStop(call, body.clientId) }),
  ),

  route(
    {
      method: "POST",
      path: `${CHANNEL}/requests/:id`,
      summary: "Decides an approval, or answers a question. A refusal comes as a private notice",
      body: decision,
      response: sent,
    },
    async (call, { body }) => {
      const requestId = await ofChannel(call, "request", async (id) => id.length <= 20 && id);
      return { id: await sendDecision(call, String(requestId), body) };
    },
  ),

  route(
    {
      method: "POST",
      path: `${CHANNEL}/entries/:id/actions`,
      summary: "Presses a button of a card, or picks from its select",
      body: press,
      response: sent,
    },
    async (call, { body }) => ({ id: await sendPress(call, param(call, "id"), body) }),
  ),

  route(
    {
      method: "GET",
      path: `${CHANNEL}/calls/:id`,
      summary: "A tool call's input and output, once it has ended",
      response: toolCall,
    },
    (call) => ofChannel(call, "tool call, or its details have expired", call.site.toolCall),
  ),

  route(
    { method: "GET", path: `${CHANNEL}/traces/:id`, summary: "A reply's trace, by its reference", response: trace },
    (call) => ofChannel(call, "trace", call.site.trace),
  ),

  route(
    {
      method: "GET",
      path: `${CHANNEL}/artifacts/:id`,
      summary: "A file that a tool or the model made",
      gives: "application/octet-stream",
    },
    async (call) => {
      const artifact = await ofChannel(call, "file", call.site.artifact);
      // A stream, which Vercel's limit on responses does not apply to.
      return fileResponse(whileAllowed(call, streamOf(artifact.data)), artifact);
    },
  ),
];
