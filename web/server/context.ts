import type { AdapterServices } from "../../lib/contract/adapter.ts";
import type { Place } from "../../lib/contract/message.ts";
import type { Stores } from "../../lib/store/connect.ts";
import { functionSchema } from "../../lib/store/sql/index.ts";
import type { ChannelView as Stored } from "../../lib/store/web-records.ts";
import { lazily } from "../../lib/support/cache.ts";
import type { ChannelView, StoredEntry } from "../protocol.ts";
import { createNews } from "./news.ts";
import type { WebSettings } from "./options.ts";
import { createAsked } from "./store/asked.ts";
import { createChannels } from "./store/channels.ts";
import { createInvites } from "./store/invites.ts";
import { createPeople } from "./store/people.ts";
import { createSessions } from "./store/sessions.ts";
import { createTodos } from "./store/todos.ts";
import { createUploads } from "./store/uploads.ts";

export interface WebPlace extends Place {
  channelKey: string;
  /** The message or click that is being answered. It gives each a turn of its own. */
  cause: string;
  userId: string;
  /** Whose private chat it is. */
  owner?: string | undefined;
}

export type StoredView = Stored<StoredEntry, ChannelView["draft"]>;

export type WebServices = AdapterServices & { stores: Stores };

export type Web = Awaited<ReturnType<typeof openWeb>>;

/** What the adapter and the routes share. */
export async function openWeb(settings: WebSettings, services: WebServices) {
  const { botId, name, stores, deployment, log, admits, fetch } = services;
  const { provider } = settings;
  const schema = await functionSchema();
  const scope = `${botId}/${name}`;
  return {
    settings,
    deployment,
    hasRatings: Boolean(admits.ratings),
    log,
    files: stores.files,
    name,
    provider: provider && lazily(async () => (await import("./provider/client.ts")).createClient(provider, fetch)),
    people: createPeople(stores.db, schema, scope),
    invites: createInvites(stores.db, scope),
    sessions: createSessions(stores.db, schema, scope),
    channels: createChannels<StoredEntry, ChannelView["draft"]>(stores.db, schema, scope),
    asked: createAsked(stores.db),
    todos: createTodos(stores.db),
    uploads: createUploads(stores.db),
    news: createNews(stores.bus, deployment.name, log),
  };
}
