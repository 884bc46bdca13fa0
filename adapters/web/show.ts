import type { Actions, Adapter, Lifecycle } from "../../lib/contract/adapter.ts";
import type { Directory } from "../../lib/contract/directory.ts";
import { PlatformError } from "../../lib/contract/errors.ts";
import type { Inspection } from "../../lib/contract/history.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import type { ShownReply } from "../../lib/contract/reply.ts";
import type { Web, WebPlace } from "../../web/server/context.ts";
import { abridge, CHANGED } from "../../web/server/news.ts";
import { asStored, type EntryWrite } from "../../web/server/store/channels.ts";
import { patchBetween } from "../../web/server/store/patch.ts";
import { randomId } from "../../web/server/tokens.ts";
import { showCard } from "./card.ts";

/** A reply as Postgres has it, to which live updates and the next edition add. */
interface Edition {
  revision: number;
  text: string;
  reply: ShownReply;
}

interface WebShown extends Shown {
  stored?: Edition | undefined;
  /** Nobody heard the last update, so none is sent before the next edition. */
  isUnwatched?: boolean;
}

type Members = Adapter<WebPlace> & Actions<WebPlace> & Directory<WebPlace> & Lifecycle<WebPlace>;
type Abilities = Required<Pick<Members, "show" | "find" | "remove" | "whisper" | "ended" | "address">> & {
  inspect(messageId: string): Promise<Inspection>;
};

const noChannel = () => new PlatformError("There is no such channel", { kind: "forbidden" });

function bodyOf(text: string, { runId: _runId, edition: _edition, ...rest }: ShownReply) {
  return { kind: "reply", text, ...rest };
}

function entryOf({ cause }: WebPlace, { text, plain, reply, card }: Page, shown: Shown | undefined, stamp: Stamp) {
  if (reply) return { id: `reply-${reply.runId}`, userId: reply.requester, body: bodyOf(text, reply) };
  const content = card ? { ...showCard(card), isPlain: false } : { text, isPlain: plain };
  return { id: shown?.id ?? stamp.nonce, body: { kind: "notice", ...content, answers: cause } };
}

/**
 * Postgres is the platform here. A reply's first and last editions are sent whole, and those between as patches.
 * Between two editions, its new words travel by Redis alone.
 */
export function createShow({ channels, news }: Web): Abilities {
  // Orders the writes of one owner, of which a slow one may land after the next.
  let sequence = 0;
  const nextWriteAt = ({ channelKey, cause, userId }: WebPlace) => ({
    channelKey,
    cause,
    userId,
    sequence: ++sequence,
  });

  async function storeEdition(write: EntryWrite & { body: object }, base: Edition | undefined) {
    const { body, ...rest } = write;
    if (base) {
      const change = {
        base: base.revision,
        patch: patchBetween(asStored(bodyOf(base.text, base.reply)), asStored(body)),
      };
      const revision = await channels.patchEntry({ ...rest, ...change });
      if (revision) return { revision, ...change };
    }
    const entry = await channels.putEntry(write);
    if (!entry) throw noChannel();
    return { revision: entry.revision, entry };
  }

  /** Returns whether anyone heard it. */
  function tellLive({ channelKey }: WebPlace, shown: Shown, stored: Edition, text: string, thinking: string) {
    const from = { text: stored.text.length, thinking: stored.reply.thinking.length };
    const gained = { text: text.slice(from.text), thinking: thinking.slice(from.thinking) };
    const told = {
      text: (shown.text?.length ?? 0) - from.text,
      thinking: (shown.reply?.thinking.length ?? 0) - from.thinking,
    };
    return news.tell(channelKey, abridge({ type: "live", id: shown.id, revision: stored.revision, ...gained }, told));
  }

  return {
    async show(place, page, shown: WebShown | undefined, stamp): Promise<WebShown> {
      const { text, reply, final } = page;
      // Without its text, the last write's fate is unknown.
      const base = final || shown?.text === undefined ? undefined : shown.stored;
      if (reply && shown && base?.reply.edition === reply.edition) {
        const isHeard = !shown.isUnwatched && (await tellLive(place, shown, base, text, reply.thinking));
        return { ...shown, text, reply, isUnwatched: !isHeard };
      }
      const { reference, fence } = stamp;
      const write = { ...nextWriteAt(place), ...entryOf(place, page, shown, stamp), reference, fence };
      const { id } = write;
      const change = await storeEdition(write, base);
      const isHeard = await news.tell(place.channelKey, { type: "stored", id, cause: place.cause, ...change });
      const stored = reply && { revision: change.revision, text, reply };
      // The first edition may come before its reader has subscribed.
      return { id, text, reply, stored, isUnwatched: !isHeard && Boolean(shown?.stored) };
    },

    find: ({ channelKey, cause }, { reference }) => channels.writtenBy(channelKey, cause, reference),

    async remove(place, { id }, fence) {
      await channels.putEntry({ ...nextWriteAt(place), id, fence });
      await news.tell(place.channelKey, CHANGED);
    },

    async whisper({ place, author }, text) {
      const body = { kind: "notice", text, isPlain: false, isPrivate: true, answers: place.cause };
      const write = { ...nextWriteAt(place), userId: author.userId, id: randomId(), body };
      if (!(await channels.putEntry(write))) throw noChannel();
      await news.tell(place.channelKey, CHANGED);
    },

    async ended({ channelKey, owner }) {
      await news.tellChanged(channelKey, owner);
    },

    async inspect(messageId) {
      const [workspaceId = "", channelId = ""] = (await channels.placeOf(messageId)) ?? [];
      return { workspaceId, channelId, messageId, why: "Web chat has no message with that id." };
    },

    async address({ workspaceId = "", channelId }) {
      const channel = await channels.find(channels.keyOf(workspaceId, channelId));
      if (!channel) throw noChannel();
      const place = {
        channelKey: channel.key,
        cause: "",
        userId: channel.owner ?? "",
        owner: channel.owner ?? undefined,
      };
      return { workspaceId, channelId, threadId: channelId, isDM: channel.owner !== null, inThread: false, place };
    },
  };
}
