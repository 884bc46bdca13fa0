import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { ListedChannel } from "../../../lib/operate/names.ts";
import type { Entry } from "../../../lib/store/setting-records.ts";
import { Badge } from "../../components/badge.tsx";
import { Field } from "../../components/field.tsx";
import { useBudgets } from "../budgets.tsx";
import { useAdmin, useSetup } from "../data.tsx";
import { splitSubject, usePersonName } from "../names.tsx";
import { settingsLink } from "./api.ts";
import { TargetName } from "./words.tsx";

const MAX_CHANNELS_SHOWN = 100;
const MAX_PEOPLE = 100;

interface Marks {
  current: string;
  isSet(target: string): boolean;
  isUnsaved(target: string): boolean;
}

interface RowProps {
  target: string;
  workspaceId?: string | null;
  where?: string | undefined;
  marks: Marks;
  children: ReactNode;
}

function Row({ target, workspaceId, where, marks, children }: RowProps) {
  return (
    <li>
      <Link href={settingsLink(target, workspaceId)} aria-current={target === marks.current || undefined}>
        <span>
          <span className="truncate">{children}</span>
          {where && <small className="truncate">{where}</small>}
        </span>
        {marks.isUnsaved(target) ? (
          <Badge tone="warning">Unsaved</Badge>
        ) : (
          marks.isSet(target) && <Badge tone="accent">Set</Badge>
        )}
      </Link>
    </li>
  );
}

function PersonRow({ subject, isWanted, marks }: { subject: string; isWanted(text: string): boolean; marks: Marks }) {
  const [adapter, userId] = splitSubject(subject);
  const name = usePersonName({ adapter, userId }) ?? userId;
  if (!isWanted(`${name} ${subject}`)) return null;
  return (
    <Row target={`people/${subject}`} where={adapter} marks={marks}>
      {name}
    </Row>
  );
}

/** Lists the channels that the bot is in, and the people who have used most of a limit. Any other is found by id. */
export function Picker({ current, isUnsaved }: Omit<Marks, "isSet">) {
  const [search, setSearch] = useState("");
  const entries = useAdmin<{ entries: Entry[] }>("settings").data?.entries ?? [];
  const listing = useAdmin<{ channels: ListedChannel[]; unlisted: string[] }>("names/channels");
  const { channels = [], unlisted = [] } = listing.data ?? {};
  const limits = useBudgets().data?.limits ?? [];
  const adapters = useSetup()?.adapters ?? [];

  const targets = new Set(entries.map(({ target }) => target));
  const marks = { current, isUnsaved, isSet: (target: string) => targets.has(target) };
  const typed = search.trim();
  const isWanted = (text: string) => text.toLowerCase().includes(typed.replace(/^[#@]/, "").toLowerCase());
  const found = channels
    .filter(({ name, workspaceName, target }) =>
      isWanted(`${name} ${workspaceName ?? ""} ${target.slice("channels/".length)}`),
    )
    .sort((a, b) => Number(targets.has(b.target)) - Number(targets.has(a.target)));
  const listed = new Set(channels.map(({ target }) => target));
  const others = entries.filter(
    ({ target }) => target.startsWith("channels/") && !listed.has(target) && isWanted(target),
  );
  const people = new Set([
    ...[...targets].flatMap((target) => (target.startsWith("people/") ? target.slice("people/".length) : [])),
    ...limits.flatMap(({ scope, accounts }) => (scope === "user" ? accounts.map(({ subject }) => subject) : [])),
  ]);
  const isId = /:./.test(typed) && adapters.includes(splitSubject(typed)[0]);

  return (
    <nav className="panel stack picker" aria-label="Settings for">
      <Field
        label="Find a channel or person"
        type="search"
        placeholder="A name, or slack:C0123"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <div>
        <ul>
          <Row target="bot" marks={marks}>
            The whole bot
          </Row>
        </ul>
        <h2>Channels</h2>
        <ul aria-busy={listing.isLoading}>
          {others.slice(0, MAX_CHANNELS_SHOWN).map(({ target, workspaceId }) => (
            <Row key={target} {...{ target, workspaceId, marks }} where={target.slice("channels/".length)}>
              <TargetName {...{ target, workspaceId }} />
            </Row>
          ))}
          {found.slice(0, MAX_CHANNELS_SHOWN).map(({ target, workspaceId, adapter, name, workspaceName }) => (
            <Row
              key={target}
              {...{ target, workspaceId, marks }}
              where={[adapter, workspaceName].filter(Boolean).join(" · ")}
            >
              #{name}
            </Row>
          ))}
          {isId && !listed.has(`channels/${typed}`) && !targets.has(`channels/${typed}`) && (
            <Row target={`channels/${typed}`} marks={marks}>
              The channel {typed}
            </Row>
          )}
        </ul>
        {found.length > MAX_CHANNELS_SHOWN && (
          <small>Type a name to find the other {found.length - MAX_CHANNELS_SHOWN}.</small>
        )}
        {(listing.error || unlisted[0]) && (
          <small>The channels of {unlisted.join(", ") || "the bot"} could not be listed. Type an id.</small>
        )}
        <h2>People</h2>
        <ul>
          {[...people].slice(0, MAX_PEOPLE).map((subject) => (
            <PersonRow key={subject} {...{ subject, isWanted, marks }} />
          ))}
          {isId && !people.has(typed) && (
            <Row target={`people/${typed}`} marks={marks}>
              The person {typed}
            </Row>
          )}
        </ul>
        <small>Those who have used most today are listed. For anyone else, type their id.</small>
      </div>
    </nav>
  );
}
