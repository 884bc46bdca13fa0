import { useState } from "react";
import { Loaded, useQuery } from "../data.tsx";
import { View } from "../view.tsx";
import { useSettings } from "./api.ts";
import { Changes } from "./changes.tsx";
import { type Draft, SettingsForm } from "./form.tsx";
import { Picker } from "./picker.tsx";
import { TargetName } from "./words.tsx";

export function SettingsView() {
  const [query] = useQuery();
  const target = /^(channels|people)\/[\w-]+:/.test(query.for ?? "") ? String(query.for) : "bot";
  const [settings, ofBot] = [useSettings(target), useSettings("bot")];
  // Kept here, so that a look at another channel loses nothing that was typed.
  const [drafts, setDrafts] = useState<Record<string, Draft | undefined>>({});
  const workspaceId = query.workspace ?? settings.data?.workspaceId ?? null;
  return (
    <View title="Settings" description="They hold on every instance from the next message, with no deploy.">
      <div className="settings">
        <Picker current={target} isUnsaved={(each) => Boolean(drafts[each])} />
        <div className="stack">
          <section className="panel stack" aria-labelledby="settings-target">
            <header>
              <h2 id="settings-target">
                <TargetName {...{ target, workspaceId }} />
              </h2>
              {target !== "bot" && <code className="muted">{target.slice(target.indexOf("/") + 1)}</code>}
            </header>
            <Loaded from={ofBot}>
              {(bot) => (
                <Loaded from={settings}>
                  {(entry) => (
                    <SettingsForm
                      key={target}
                      {...{ entry, ofBot: bot, workspace: query.workspace, draft: drafts[target] }}
                      onDraft={(draft) => setDrafts((all) => ({ ...all, [target]: draft }))}
                    />
                  )}
                </Loaded>
              )}
            </Loaded>
          </section>
          <Changes target={target === "bot" ? undefined : (settings.data?.target ?? target)} />
        </div>
      </div>
    </View>
  );
}
