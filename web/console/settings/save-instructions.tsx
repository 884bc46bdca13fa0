import { useState } from "react";
import { useSWRConfig } from "swr";
import { Link } from "wouter";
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

/** Makes a draft the channel's added instructions, after showing what it replaces. */
export function SaveInstructions({ place, instructions }: { place: ChannelId; instructions: string }) {
  const { mutate } = useSWRConfig();
  const entry = useChannelSettings(place).data;
  const [base, setBase] = useState<Entry>();
  const [hasSaved, setSaved] = useState(false);
  const draft = instructions.trim() || undefined;
  const isSame = draft === entry?.settings.instructions;

  async function act(over: Entry) {
    const { latest, clashes } = await save(over, { instructions: draft ?? null }, place.workspaceId ?? undefined);
    await mutate(isAboutSettings);
    if (!clashes.length) return setSaved(true);
    setBase(latest);
    throw new Error(
      "Nothing was saved, as someone else has changed these instructions meanwhile. Theirs are shown above.",
    );
  }

  return (
    <>
      <Button aria-disabled={!entry || isSame} onClick={() => isSame || setBase(entry)}>
        <span>
          Save for <ChannelName of={place} />
        </span>
      </Button>
      <span className="muted" role="status">
        {hasSaved && entry && isSame && (
          <>
            Saved. It holds there from the next message, and can be undone in{" "}
            <Link href={settingsLink(entry.target, place.workspaceId)}>Settings</Link>.
          </>
        )}
      </span>
      {base && (
        <Confirm
          label="Save instructions"
          effect="They hold in this channel from the next message, and nowhere else."
          isRisky={false}
          act={() => act(base)}
          onClose={() => setBase(undefined)}
        >
          <p>
            <Differences
              of={differencesOf(base.settings, { ...base.settings, instructions: draft })}
              isShared={false}
            />
          </p>
        </Confirm>
      )}
    </>
  );
}
