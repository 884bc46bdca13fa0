import { useState } from "react";
import { useSWRConfig } from "swr";
import { Link } from "wouter";
import type { Draft } from "../../../lib/operate/runs/views.ts";
import { differencesOf, type Entry } from "../../../lib/store/setting-records.ts";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../confirm.tsx";
import { type ChannelId, ChannelName, useChannel } from "../names.tsx";
import { isAboutSettings, save, settingsLink, useSettings } from "./api.ts";
import { Differences } from "./words.tsx";

/** The settings of the channel in which something was said. For a thread, those of its channel. */
export function useChannelSettings(place: ChannelId | undefined) {
  const { data, isLoading } = useChannel(place);
  return useSettings(
    isLoading || !place ? undefined : (data?.target ?? `channels/${place.adapter}:${place.channelId}`),
  );
}

/** Makes what was tried the channel's settings, after showing what it replaces. What the draft leaves out stays. */
export function SaveDraft({ place, draft: { instructions, model } }: { place: ChannelId; draft: Draft }) {
  const { mutate } = useSWRConfig();
  const entry = useChannelSettings(place).data;
  const [base, setBase] = useState<Entry>();
  const [hasSaved, setSaved] = useState(false);
  const tried = {
    ...(instructions !== undefined && { instructions: instructions.trim() || undefined }),
    ...(model && { model }),
  };
  const changesTo = ({ settings }: Entry) => differencesOf(settings, { ...settings, ...tried });
  const isSame = entry && !changesTo(entry).length;

  async function act(over: Entry) {
    const edits = Object.fromEntries(Object.entries(tried).map(([name, value]) => [name, value ?? null]));
    const { latest, clashes } = await save(over, edits, place.workspaceId ?? undefined);
    await mutate(isAboutSettings);
    if (!clashes.length) return setSaved(true);
    setBase(latest);
    throw new Error("Nothing was saved, as someone else has changed these settings meanwhile. Theirs are shown above.");
  }

  return (
    <>
      <Button aria-disabled={!entry || isSame} onClick={() => isSame || setBase(entry)}>
        <span>
          Save for <ChannelName of={place} />
        </span>
      </Button>
      <span className="muted" role="status">
        {hasSaved && isSame && (
          <>
            Saved. It holds there from the next message, and can be undone in{" "}
            <Link href={settingsLink(entry.target, place.workspaceId)}>Settings</Link>.
          </>
        )}
      </span>
      {base && (
        <Confirm
          label={model ? "Save settings" : "Save instructions"}
          effect="They hold in this channel from the next message, and nowhere else."
          isRisky={false}
          act={() => act(base)}
          onClose={() => setBase(undefined)}
        >
          <p>
            <Differences of={changesTo(base)} isShared={false} />
          </p>
        </Confirm>
      )}
    </>
  );
}
