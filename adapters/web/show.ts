import type { Adapter, Inspection, Page, Shown, Stamp } from "../../lib/contract/adapter.ts";
import { PlatformError } from "../../lib/contract/errors.ts";
import type { EntryWrite } from "../../lib/store/web/channels.ts";
import type { Web, WebPlace } from "./context.ts";
import { abridge, CHANGED } from "./news.ts";
import { randomId } from "./tokens.ts";

interface WebShown extends Shown {
  /** The last stored revision, to which live updates add. */
  stored?: { revision: number; textChars: number; thinkingChars: number };
  /** Nobody heard the last update, so none is sent before the next edition. */
  isUnwatched?: boolean;
}

type Abilities = Required<Pick<Adapter<WebPlace>, "show" | "find" | "remove" | "whisper" | "ended" | "address">> & {
  inspect(messageId: string): Promise<Inspection>;
};

const noChannel = () => new PlatformError("There is no such channel", { kind: "forbidden" });

/** Postgres is the platform here. Between two editions of a reply, its new words travel by Redis alone. */
export function createShow({ channels, news }: Web): Abilities {
  // Orders the writes of one owner, of which a slow one may land after the next.
  let sequence = 0;

  async function store({ channelKey, cause, userId }: WebPlace, write: Omit<EntryWrite, "channelKey" | "userId">) {
    return channels.putEntry({ channelKey, cause, userId, sequence: ++sequence, ...write });
  }

  function entryOf({ cause, userId }: WebPlace, { text, plain, reply }: Page, shown: Shown | undefined, stamp: Stamp) {
    if (!reply)
      return { id: shown?.id ?? stamp.nonce, userId, body: { kind: "notice", text, isPlain: plain, answers: cause } };
    const { runId, edition: _, ...rest } = reply;
    return { id: `reply-${runId}`, userId: reply.requester, body: { kind: "reply", text, ...rest } };
  }

  return {
    async show(place, page, shown: WebShown | undefined, stamp): Promise<WebShown> {
      const { text, reply, final } = page;
      if (reply && !final && shown?.stored && shown.text !== undefined && shown.reply?.edition === reply.edition) {
        const { revision, textChars, thinkingChars } = shown.stored;
        const gained = { text: text.slice(textChars), thinking: reply.thinking.slice(thinkingChars) };
        const told = { text: shown.text.length - textChars, thinking: shown.reply.thinking.length - thinkingChars };
        const isHeard =
          !shown.isUnwatched &&
          (await news.tell(place.channelKey, abridge({ type: "live", id: shown.id, revision, ...gained }, told)));
        return { ...shown, text, reply, isUnwatched: !isHeard };
      }
      const { reference, fence } = stamp;
      const entry = await store(place, { ...entryOf(place, page, shown, stamp), reference, fence });
      if (!entry) throw noChannel();
      const isHeard = await news.tell(place.channelKey, { type: "entry", entry, cause: place.cause });
      const stored = { revision: entry.revision, textChars: text.length, thinkingChars: reply?.thinking.length ?? 0 };
      // The first edition may come before its reader has subscribed.
      return { id: entry.id, text, reply, stored, isUnwatched: !isHeard && Boolean(shown?.stored) };
    },

    find: ({ channelKey, cause }, { reference }) => channels.writtenBy(channelKey, cause, reference),

    async remove(place, { id }, fence) {
      await store(place, { id, fence });
      await news.tell(place.channelKey, CHANGED);
    },

    async whisper({ place, author }, text) {
      const body = { kind: "notice", text, isPlain: false, isPrivate: true, answers: place.cause };
      if (!(await store({ ...place, userId: author.userId }, { id: randomId(), body }))) throw noChannel();
      await news.tell(place.channelKey, CHANGED);
    },

    async ended({ channelKey }) {
      await news.tell(channelKey, CHANGED);
    },

    async inspect(messageId) {
      const [workspaceId = "", channelId = ""] = (await channels.placeOf(messageId)) ?? [];
      return { workspaceId, channelId, messageId, why: "Web chat has no message with that id." };
    },

    async address({ workspaceId = "", channelId }) {
      const channel = await channels.find(channels.keyOf(workspaceId, channelId));
      if (!channel) throw noChannel();
      const place = { channelKey: channel.key, cause: "", userId: channel.owner ?? "" };
      return { workspaceId, channelId, threadId: channelId, isDM: channel.owner !== null, inThread: false, place };
    },
  };
}
