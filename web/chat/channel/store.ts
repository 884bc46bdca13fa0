import type {
  Channel,
  ChannelEvent,
  ChannelView,
  Draft,
  Entry,
  EntryPage,
  FileRef,
  Session,
  Todo,
} from "../../protocol.ts";
import { ApiError, access, newId, request, sentenceOf } from "../api.ts";
import { follow } from "./stream.ts";
import { type Direction, type EntryChange, latestOf, type Timeline, withChange, withPage } from "./timeline.ts";
import { unsentOf } from "./unsent.ts";

const PAGE_SIZE = 100;
/** How long each try of a send waits for its answer, and how long before the next one. */
const TRIES = [{ withinMs: 5000, restMs: 500 }, { withinMs: 7000, restMs: 1500 }, { withinMs: 15_000 }];
const READ_WITHIN_MS = 20_000;
/** How long a hidden tab waits for the stream to show that a send or a decision has started a turn. */
const EXPECT_MS = 10_000;

export type MessageEntry = Extract<Entry, { kind: "message" }>;
export type ReplyEntry = Extract<Entry, { kind: "reply" }>;
export type Live = Extract<ChannelEvent, { type: "live" }>;
export type Decision = { approve: boolean } | { choice: number } | { answer: string };

export interface Outgoing {
  text: string;
  files: FileRef[];
  agent?: string;
  /** The id of the message that it repeats. */
  retries?: string;
}

export interface ChannelState extends Timeline {
  /** Undefined until the channel has opened. */
  opened?: { channel: Channel; draft: Draft };
  agents?: ChannelView["agents"];
  /** Why the channel cannot be shown. */
  problem?: string;
  todos: Todo[];
  waiting: string[];
  ratings?: ChannelView["ratings"];
  live: Record<string, Live | undefined>;
  /** The person's own messages that the stream has not shown yet. */
  outbox: MessageEntry[];
  isOffline: boolean;
  /** How many requests got no answer, and are being made again. */
  delayed: number;
  paging?: { direction: Direction; problem?: string };
  /** Goes up whenever the list should show its end. */
  jumps: number;
  /** The entry that a search has led to. */
  found?: { id: string } | undefined;
}

export type ChannelStore = ReturnType<typeof createChannelStore>;

const inTime = (ms = READ_WITHIN_MS) => ({ signal: AbortSignal.timeout(ms) });
const timeZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;
const contentOf = ({ text, files, agent, retries }: Outgoing) => ({
  text,
  fileIds: files.map((file) => file.id),
  agent,
  retries,
});

export const isUnfinished = ({ status }: ReplyEntry) => status === "pending" || status === "streaming";

/**
 * One channel as this tab knows it. `onOutcome` hears of each reply or notice that is ready to be read, and `onList` that
 * the workspace's list of channels may have changed.
 */
export function createChannelStore(
  path: string,
  session: Session,
  onOutcome: (entry: Entry, channel: Channel) => void,
  onList?: () => void,
) {
  const keep = session.keepInMemory;
  const pageSize = Math.max(1, Math.min(PAGE_SIZE, Math.floor(keep / 2)));
  const listeners = new Set<() => void>();
  let state: ChannelState = {
    ...{ entries: [], hasOlder: false, hasNewer: false },
    ...{ todos: [], waiting: [], live: {}, outbox: [], isOffline: false, delayed: 0, jumps: 0 },
  };
  let revision = 0;
  let stream: AbortController | undefined;
  let expected = 0;
  /** What changed while a page was on its way, which the page may have been read too early to hold. */
  let sincePaging: EntryChange[] | undefined;
  /** A send that failed may have arrived all the same, so the same content goes again under the same id. */
  const unconfirmed = new Map<string, string>();
  const unsent = unsentOf(session.user.id, path);

  function set(change: Partial<ChannelState>) {
    state = { ...state, ...change };
    for (const listener of listeners) listener();
    // Later, so that a chunk's events are all in before it is decided whether any more are due.
    queueMicrotask(tuneStream);
  }

  /** Nobody reads a hidden tab or a channel that was left, so it holds a stream only while a reply is due. */
  function tuneStream() {
    const isRead = listeners.size > 0 && !document.hidden;
    const isWanted = state.opened && !state.problem && (isRead || state.waiting.length > 0 || expected > 0);
    if (isWanted && !stream) {
      stream = new AbortController();
      void follow(follower, stream.signal);
    } else if (!isWanted) dropStream();
  }

  function dropStream() {
    stream?.abort();
    stream = undefined;
  }

  const follower = {
    url: () => `${path}/events?after=${revision}${onList ? "&withList=true" : ""}`,
    onOffline: () => set({ isOffline: true }),
    onRefused(error: ApiError) {
      set({ problem: error.message });
      // They may have been removed from this workspace, and still be in another.
      if (error.status === 404) access.onLost?.();
    },
    onEvent(event: ChannelEvent) {
      if (event.type === "reset") void open();
      if (event.type === "list") onList?.();
      if (event.type === "role") access.onLost?.();
      if (event.type === "live") set({ live: { ...state.live, [event.id]: event } });
      if (event.type === "entry" || event.type === "removed") applyChange(event);
      if (event.type === "state") {
        revision = event.revision;
        set({ ...withChannel(event.channel), todos: event.todos, waiting: event.waiting, isOffline: false });
      }
    },
  };

  const withChannel = (channel: Channel) => ({ opened: state.opened && { ...state.opened, channel } });

  function applyChange(change: EntryChange) {
    sincePaging?.push(change);
    const { id, revision } = change.type === "entry" ? change.entry : change;
    const before = state.entries.find((entry) => entry.id === id);
    const { [id]: gained, ...live } = state.live;
    set({
      ...withChange(state, change, keep),
      live: gained && gained.revision >= revision ? state.live : live,
      outbox: state.outbox.filter((entry) => entry.id !== id),
    });
    if (change.type === "entry" && state.opened && isOutcome(change.entry, before))
      onOutcome(change.entry, state.opened.channel);
  }

  async function open() {
    dropStream();
    // Something other than `undefined` keeps a second stream from starting meanwhile.
    stream = new AbortController();
    sincePaging = undefined;
    try {
      const view = await request<ChannelView>("GET", path, undefined, inTime());
      const { channel, todos, waiting, ratings, agents } = view;
      const draft = state.opened ? view.draft : withCutOff(view);
      revision = view.revision;
      const outbox = state.outbox.filter(({ id }) => !view.entries.some((entry) => entry.id === id));
      set({ ...latestOf(view, keep), opened: { channel, draft }, todos, waiting, ratings, outbox, live: {} });
      set({ agents, problem: undefined, paging: undefined, jumps: state.jumps + 1 });
    } catch (error) {
      set({ problem: sentenceOf(error) });
    }
    dropStream();
  }

  /** What a reload cut off on its way goes back into the draft, unless it arrived. */
  function withCutOff({ draft, entries }: ChannelView): Draft {
    const cutOff = unsent.cutOff();
    const lost = cutOff.filter(({ clientId }) => !entries.some(({ id }) => id === `${session.user.id}~${clientId}`));
    for (const message of lost) unconfirmed.set(JSON.stringify(contentOf(message)), message.clientId);
    // The server may still have the draft that it was written as.
    const all = [...lost.filter(({ text }) => !text || text !== draft.text.trim()), draft];
    const files = new Map(all.flatMap((each) => each.files).map((file) => [file.id, file]));
    const whole = { text: all.flatMap(({ text }) => text || []).join("\n"), files: [...files.values()] };
    const saving = lost.length ? request("PUT", `${path}/draft`, contentOf(whole)) : Promise.resolve();
    saving.then(
      () => cutOff.map(({ clientId }) => unsent.drop(clientId)),
      () => {},
    );
    return whole;
  }

  const fetchPage = (query: string) =>
    request<EntryPage>("GET", `${path}/entries?limit=${pageSize}${query}`, undefined, inTime());

  async function turnPage<Page>(
    direction: Direction,
    fetching: Promise<Page>,
    add: (page: Page) => Partial<ChannelState>,
  ) {
    const changes: EntryChange[] = [];
    sincePaging = changes;
    set({ paging: { direction } });
    try {
      const page = await fetching;
      if (sincePaging !== changes) return;
      const paged = { ...state, ...add(page) };
      const timeline = changes.reduce<Timeline>((each, change) => withChange(each, change, keep), paged);
      set({ ...timeline, paging: undefined });
    } catch (error) {
      if (sincePaging !== changes) return;
      set({ paging: { direction, problem: sentenceOf(error) } });
    }
    sincePaging = undefined;
  }

  function showLatest() {
    const jump = () => ({ found: undefined, jumps: state.jumps + 1 });
    if (state.hasNewer) void turnPage("newer", fetchPage(""), (page) => ({ ...latestOf(page, keep), ...jump() }));
    else set(jump());
  }

  /** Leads to the entry at that position, or if it has gone since, to the one before. */
  async function showAt(position: number) {
    if (!state.entries.some((entry) => entry.position === position)) {
      const both = Promise.all([fetchPage(`&before=${position + 1}`), fetchPage(`&after=${position}`)]);
      await turnPage("older", both, ([older, newer]) => withPage(latestOf(older, keep), newer, "newer", keep));
    }
    const entry = state.entries.findLast((each) => each.position <= position);
    set({ found: entry && { id: entry.id } });
  }

  /** The server takes a `clientId` once. */
  const post = (route: string, body: object, clientId = newId()) => insist("POST", route, { ...body, clientId });

  /** For a request that can safely be made again when it gets no answer. */
  async function insist(method: "POST" | "PATCH" | "DELETE", route: string, body?: object) {
    expected++;
    let failures = 0;
    try {
      for (const { withinMs, restMs } of TRIES) {
        try {
          return await request(method, `${path}/${route}`, body, inTime(withinMs));
        } catch (error) {
          const isPassing = error instanceof ApiError && (error.status === 0 || error.status >= 502);
          if (!isPassing || restMs === undefined) throw error;
          if (++failures === 1) set({ delayed: state.delayed + 1 });
          await new Promise((resolve) => setTimeout(resolve, restMs));
        }
      }
    } finally {
      if (failures) set({ delayed: state.delayed - 1 });
      setTimeout(() => {
        expected--;
        tuneStream();
      }, EXPECT_MS);
    }
  }

  /** Without a rating, it takes the person's own back. */
  async function rate(reference: string, rating?: { verdict: "good" | "bad"; comment?: string }): Promise<void> {
    await request(rating ? "PUT" : "DELETE", `${path}/ratings/${encodeURIComponent(reference)}`, rating);
    const { [reference]: _, ...others } = state.ratings ?? {};
    set({ ratings: rating ? { ...others, [reference]: rating.verdict } : others });
  }

  async function send(message: Outgoing): Promise<void> {
    const { text, files, agent } = message;
    const body = contentOf(message);
    const content = JSON.stringify(body);
    const clientId = unconfirmed.get(content) ?? newId();
    unconfirmed.delete(content);
    const id = `${session.user.id}~${clientId}`;
    const isShown = () => state.entries.some((entry) => entry.id === id);
    const withdraw = () => set({ outbox: state.outbox.filter((entry) => entry.id !== id) });
    if (isShown()) return;
    const unplaced = { position: Infinity, revision: 0, at: Date.now() };
    set({
      outbox: [...state.outbox, { kind: "message", id, clientId, author: session.user, text, files, ...unplaced }],
    });
    showLatest();
    unsent.keep({ clientId, text, files, agent });
    try {
      await post("messages", { ...body, timeZone: timeZone() }, clientId);
      // A message that the server had already is not streamed again.
      setTimeout(() => state.isOffline || withdraw(), EXPECT_MS);
    } catch (error) {
      if (isShown()) return;
      unconfirmed.set(content, clientId);
      withdraw();
      throw error;
    } finally {
      unsent.drop(clientId);
    }
  }

  return {
    path,
    open,
    send,
    rate,
    showLatest,
    showAt,
    /** A failure leaves a mark in the sidebar, which the next visit clears. */
    markRead: (seen: number) =>
      void request("PUT", `${path}/read`, { revision: Math.max(seen, revision) }, { keepalive: true }).then(
        onList,
        () => {},
      ),
    get: () => state,
    subscribe(listener: () => void) {
      listeners.add(listener);
      document.addEventListener("visibilitychange", tuneStream);
      tuneStream();
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) document.removeEventListener("visibilitychange", tuneStream);
        queueMicrotask(tuneStream);
      };
    },
    load(direction: Direction) {
      if (sincePaging) return;
      const [name, edge] = direction === "older" ? ["before", state.entries[0]] : ["after", state.entries.at(-1)];
      void turnPage(direction, fetchPage(edge ? `&${name}=${edge.position}` : ""), (page) =>
        withPage(state, page, direction, keep),
      );
    },
    edit: (id: string, text: string) =>
      insist("PATCH", `messages/${encodeURIComponent(id)}`, { text, timeZone: timeZone() }).then(showLatest),
    remove: (id: string) =>
      insist("DELETE", `messages/${encodeURIComponent(id)}`).catch((error) => {
        if (error?.status !== 404) throw error;
      }),
    stop: () => post("stop", {}),
    decide: (requestId: string, decision: Decision) => post(`requests/${encodeURIComponent(requestId)}`, decision),
    press: (entryId: string, press: { actionId: string; value: string | undefined }) =>
      post(`entries/${encodeURIComponent(entryId)}/actions`, press),
    async change(change: { name?: string; pinnedAgent?: string | null; notifyOnComplete?: boolean }) {
      set(withChannel(await request<Channel>("PATCH", path, change)));
    },
    /** Shown at once, and taken back if the server refuses. No `change` removes the to-do. */
    async changeTodo(id: string, change?: Partial<Omit<Todo, "id">>) {
      const before = state.todos;
      const all = before.some((todo) => todo.id === id) ? before : [...before, { id, text: "", done: false }];
      const todos = all.flatMap((todo) => (todo.id !== id ? [todo] : change ? [{ ...todo, ...change }] : []));
      set({ todos });
      await request(change ? "PUT" : "DELETE", `${path}/todos/${encodeURIComponent(id)}`, change).catch((error) => {
        if (state.todos === todos) set({ todos: before });
        throw error;
      });
    },
  };
}

function isOutcome(entry: Entry, before: Entry | undefined): boolean {
  if (entry.kind !== "reply") return entry.kind === "notice" && !before;
  if (before?.kind !== "reply") return !isUnfinished(entry);
  return !isUnfinished(entry) && before.revision < entry.revision && before.status !== entry.status;
}
