import { ChartColumn, MessageSquare } from "lucide-react";
import { useState } from "react";
import { PLATFORMS, type Platform } from "../../testing/playground/protocol.ts";
import { Logo } from "../components/logo.tsx";
import { Notice } from "../components/notice.tsx";
import { SegmentedControl } from "../components/segmented-control.tsx";
import { Pane, PLATFORM_NAMES } from "./pane.tsx";
import { useLiveView } from "./server.ts";

export function App() {
  const { view, connection } = useLiveView();
  const [platformOnPhone, setPlatformOnPhone] = useState<Platform>("slack");

  return (
    <div className="playground">
      <header className="masthead">
        <Logo />
        <div className="masthead-title">
          <h1>Playground</h1>
          <p>Your bot, on a simulated Slack and Discord.</p>
        </div>
        <SegmentedControl
          label="Platform"
          options={PLATFORMS.map((value) => ({ value, label: PLATFORM_NAMES[value] }))}
          value={platformOnPhone}
          onChange={setPlatformOnPhone}
        />
        {connection === "lost" ? (
          <Notice tone="error">Disconnected from the server. Retrying…</Notice>
        ) : (
          view?.notice && <Notice tone="info">{view.notice}</Notice>
        )}
        <a className="button" data-variant="secondary" href="/playground/console">
          <ChartColumn />
          <span>Console</span>
        </a>
        <a className="button" data-variant="secondary" href="/chat">
          <MessageSquare />
          <span>Web chat</span>
        </a>
      </header>
      <main className="panes">
        {PLATFORMS.map((platform) => (
          <Pane
            key={platform}
            platform={platform}
            view={view?.panes[platform]}
            isDemo={view?.isDemo ?? false}
            online={connection === "open"}
            shownOnPhone={platform === platformOnPhone}
          />
        ))}
      </main>
    </div>
  );
}
