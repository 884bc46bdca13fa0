import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useState } from "react";
import useSWRInfinite from "swr/infinite";
import { navigate } from "wouter/use-browser-location";
import { Dialog } from "../components/dialog.tsx";
import type { Channel, Found, SearchResults, Workspace } from "../protocol.ts";
import { canSearch, wordsToFind } from "../search-words.ts";
import { type ApiError, request, workspacePathOf } from "./api.ts";
import { speakerName, useSession } from "./context.ts";
import { Excerpt } from "./excerpt.tsx";
import { Failure } from "./fetched.tsx";
import { addressOf, kindOf } from "./place.ts";

const MAX_CHANNELS = 8;
const MAX_QUERY_CHARS = 200;
const TYPING_PAUSE_MS = 150;

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

interface Option {
  key: string;
  content: ReactNode;
  choose(): void;
}

/** The messages that hold the words, fetched once the typing pauses. */
function useFound(workspaceId: string, typed: string) {
  const [query, setQuery] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  // Part of the key, so that a later search never shows what has been deleted since this one.
  const [openedAt] = useState(Date.now);
  const pageAfter = (_index: number, last: SearchResults | null) => {
    if (!canSearch(wordsToFind(query)) || (last && !last.next)) return null;
    const asked = new URLSearchParams({ q: query, ...(last && { before: String(last.next) }) });
    return [`${workspacePathOf(workspaceId)}/search?${asked}`, openedAt] as const;
  };
  const { data, error, isValidating, setSize, mutate } = useSWRInfinite<SearchResults, ApiError, typeof pageAfter>(
    pageAfter,
    ([path]) => request("GET", path),
    { revalidateFirstPage: false, revalidateOnFocus: false, shouldRetryOnError: false },
  );
  const pages = (query === typed && data) || [];
  return {
    found: pages.flatMap(({ results }) => results),
    isSearching: query !== typed || isValidating,
    problem: error?.message,
    retry: () => mutate(),
    more: pages.at(-1)?.next ? () => void setSize(pages.length + 1) : undefined,
  };
}

function Place({ channel, children }: { channel: Channel; children: ReactNode }) {
  const { icon: Icon } = kindOf(channel);
  return (
    <>
      <Icon />
      {children}
    </>
  );
}

function Message({ found: { channel, author, agent, at, excerpt }, words }: { found: Found; words: string[] }) {
  const session = useSession();
  return (
    <Place channel={channel}>
      <span className="found">
        <small className="truncate">
          <strong>{author ?? speakerName(session, agent)}</strong> · {DAY.format(at)} · {channel.name}
        </small>
        <span>
          <Excerpt text={excerpt} words={words} isTyped={author !== undefined} />
        </span>
      </span>
    </Place>
  );
}

interface SearchProps {
  workspace: Workspace;
  channels: Channel[];
  onClose(): void;
}

export function SearchDialog({ workspace, channels, onClose }: SearchProps) {
  const listId = useId();
  const [{ typed, index }, setSearch] = useState({ typed: "", index: 0 });
  const query = typed.trim();
  const words = useMemo(() => wordsToFind(query), [query]);
  const { found, isSearching, problem, retry, more } = useFound(workspace.id, query);

  const goTo = (channel: Channel, position?: number) => () => {
    navigate(addressOf(workspace.id, channel.id, position));
    onClose();
  };
  const options: Option[] = [
    ...channels
      .filter(({ name, ref = "" }) => `${name} ${ref}`.toLowerCase().includes(query.toLowerCase()))
      .slice(0, MAX_CHANNELS)
      .map((channel) => ({
        key: channel.id,
        choose: goTo(channel),
        content: (
          <Place channel={channel}>
            <span>{channel.name}</span>
            <small>{kindOf(channel).label}</small>
          </Place>
        ),
      })),
    ...found.map((each) => ({
      key: `${each.channel.id}/${each.id}`,
      choose: goTo(each.channel, each.position),
      content: <Message found={each} words={words} />,
    })),
    ...(more ? [{ key: "/more", choose: more, content: <span className="muted">Show older messages</span> }] : []),
  ];

  function onKey(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing || options.length === 0) return;
    event.preventDefault();
    if (!step) return options[index]?.choose();
    const next = (index + step + options.length) % options.length;
    setSearch({ typed, index: next });
    document.getElementById(listId + next)?.scrollIntoView({ block: "nearest" });
  }

  function status(): string {
    if (!canSearch(words)) return "Type three letters or more to search messages.";
    if (isSearching) return "Searching…";
    if (found.length === 0) return problem ? "" : "No message matches.";
    return `${found.length}${more ? "+" : ""} ${found.length === 1 ? "message" : "messages"}, newest first.`;
  }

  return (
    <Dialog title="Search" shape="wide" onClose={onClose}>
      <input
        className="input"
        role="combobox"
        aria-label="Messages, chats and channels"
        aria-expanded={options.length > 0}
        aria-controls={listId}
        aria-activedescendant={options[index] && listId + index}
        placeholder="Messages, chats and channels"
        enterKeyHint="search"
        maxLength={MAX_QUERY_CHARS}
        value={typed}
        onChange={(event) => setSearch({ typed: event.target.value.toWellFormed(), index: 0 })}
        onKeyDown={onKey}
      />
      <div id={listId} className="search-results" role="listbox" aria-label="Results" hidden={options.length === 0}>
        {options.map(({ key, content, choose }, at) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the keys go to the field
          <div
            key={key}
            id={listId + at}
            className="menu-item"
            role="option"
            tabIndex={-1}
            aria-selected={at === index}
            data-highlighted={at === index ? "" : undefined}
            onPointerMove={() => setSearch({ typed, index: at })}
            onClick={choose}
          >
            {content}
          </div>
        ))}
      </div>
      {problem && <Failure sentence={problem} onRetry={retry} />}
      <p className="muted search-status" role="status">
        {status()}
      </p>
    </Dialog>
  );
}
