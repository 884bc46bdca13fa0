import type { OwnServices } from "../../lib/config/bot.ts";
import type { Place } from "../../lib/contract/message.ts";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { createChannels } from "../../lib/store/web/channels.ts";
import { createPeople } from "../../lib/store/web/people.ts";
import { createTodos } from "../../lib/store/web/todos.ts";
import { createUploads } from "../../lib/store/web/uploads.ts";
import { createNews } from "./news.ts";
import type { WebSettings } from "./options.ts";
import type { Channel, ChannelView, Entry } from "./protocol.ts";

export interface WebPlace extends Place {
  channelKey: string;
  /** The message or click that is being answered. It gives each a turn of its own. */
  cause: string;
  userId: string;
}

export type StoredEntry = Entry | { kind: "removed"; id: string; revision: number };

export type StoredView = Omit<ChannelView, "entries" | "draft"> & {
  entries: StoredEntry[];
  draft: ChannelView["draft"] | null;
  /** Where causes were asked about: the turn of one was refused. */
  isRefused: boolean | null;
};

export type Web = Awaited<ReturnType<typeof openWeb>>;

/** What all parts of the adapter share. */
export async function openWeb(settings: WebSettings, { botId, name, stores, environment, log }: OwnServices) {
  const schema = await functionSchema();
  const scope = `${botId}/${name}`;
  return {
    settings,
    environment,
    log,
    files: stores.files,
    people: createPeople(stores.db, schema, scope),
    channels: createChannels<Channel, StoredView, StoredEntry>(stores.db, schema, scope),
    todos: createTodos(stores.db),
    uploads: createUploads(stores.db),
    news: createNews(stores.bus, environment.deployment, log),
  };
}
