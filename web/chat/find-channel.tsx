import { type KeyboardEvent, useId, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { Dialog } from "../components/dialog.tsx";
import type { Channel, Workspace } from "../protocol.ts";
import { addressOf, CHANNEL_TYPES } from "./place.ts";

const MAX_SHOWN = 8;

export function FindChannelDialog({
  workspace,
  channels,
  onClose,
}: {
  workspace: Workspace;
  channels: Channel[];
  onClose(): void;
}) {
  const listId = useId();
  const [{ words, index }, setSearch] = useState({ words: "", index: 0 });
  const found = channels
    .filter(({ name, ref = "" }) => `${name} ${ref}`.toLowerCase().includes(words.trim().toLowerCase()))
    .slice(0, MAX_SHOWN);

  function go(channel: Channel | undefined) {
    if (!channel) return;
    navigate(addressOf(workspace.id, channel.id));
    onClose();
  }

  function onKey(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing || found.length === 0) return;
    event.preventDefault();
    if (step) setSearch({ words, index: (index + step + found.length) % found.length });
    else go(found[index]);
  }

  return (
    <Dialog title="Find a channel" onClose={onClose}>
      <input
        className="input"
        role="combobox"
        aria-label="Name or id"
        aria-expanded={found.length > 0}
        aria-controls={listId}
        aria-activedescendant={found[index] && listId + index}
        placeholder="Name or id"
        value={words}
        onChange={(event) => setSearch({ words: event.target.value, index: 0 })}
        onKeyDown={onKey}
      />
      {found.length === 0 && (
        <p className="muted" role="status">
          No channel matches.
        </p>
      )}
      <div id={listId} role="listbox" aria-label="Channels" hidden={found.length === 0}>
        {found.map((channel, at) => {
          const { icon: Icon, label } = CHANNEL_TYPES[channel.type];
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the keys go to the field
            <div
              key={channel.id}
              id={listId + at}
              className="menu-item"
              role="option"
              tabIndex={-1}
              aria-selected={at === index}
              data-highlighted={at === index ? "" : undefined}
              onPointerMove={() => setSearch({ words, index: at })}
              onClick={() => go(channel)}
            >
              <Icon />
              <span>{channel.name}</span>
              <small>{label}</small>
            </div>
          );
        })}
      </div>
    </Dialog>
  );
}
