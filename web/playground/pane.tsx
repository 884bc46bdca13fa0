import { Hash, MessageSquare, MessagesSquare } from "lucide-react";
import { useState } from "react";
import { type PaneView, type Place, type Platform, placesOn } from "../../testing/playground/protocol.ts";
import { SegmentedControl } from "../components/segmented-control.tsx";
import { Conversation } from "./conversation.tsx";

export const PLATFORM_NAMES = { slack: "Slack", discord: "Discord" };

const TABS = {
  channel: { label: "general", icon: Hash },
  forum: { label: "Forum", icon: MessagesSquare },
  dm: { label: "Direct message", icon: MessageSquare },
};

interface PaneProps {
  platform: Platform;
  view: PaneView | undefined;
  isDemo: boolean;
  online: boolean;
  shownOnPhone: boolean;
}

export function Pane({ platform, view, isDemo, online, shownOnPhone }: PaneProps) {
  const [openPlace, setOpenPlace] = useState<Place>("channel");
  const name = PLATFORM_NAMES[platform];

  return (
    <section className="pane" aria-label={name} data-platform={platform} data-shown-on-phone={shownOnPhone}>
      <header className="pane-header">
        <h2>{name}</h2>
        <SegmentedControl
          label="Conversation"
          options={placesOn(platform).map((value) => ({ value, ...TABS[value] }))}
          value={openPlace}
          onChange={setOpenPlace}
        />
      </header>
      {/* All stay mounted, so that each keeps its draft. */}
      {placesOn(platform).map((place) => (
        <div key={place} className="conversation" hidden={place !== openPlace}>
          <Conversation platform={platform} place={place} threads={view?.[place]} isDemo={isDemo} online={online} />
        </div>
      ))}
    </section>
  );
}
