import { FlaskConical } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import type { RunInFull, ShownCall, ShownPrompt } from "../../lib/operate/runs/views.ts";
import { Badge, type Tone } from "../components/badge.tsx";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/notice.tsx";
import { Loaded, useAdmin, withQuery } from "./data.tsx";
import { count, duration } from "./format.ts";
import { Hidden } from "./labels.tsx";
import { Panel, Words } from "./view.tsx";

const STATUSES: Record<ShownCall["status"], [string, Tone]> = {
  done: ["Done", "success"],
  error: ["Error", "danger"],
  waiting: ["Waiting", "accent"],
  running: ["Not ended", "neutral"],
  unrecorded: ["Not recorded", "warning"],
};
const ROLES: Record<string, string> = { user: "To the model", assistant: "From the model", system: "Instructions" };
/** The question and what came just before it. */
const OPEN_MESSAGES = 4;

export function CallStatus({ of }: { of: ShownCall["status"] }) {
  const [label, tone] = STATUSES[of];
  return <Badge tone={tone}>{label}</Badge>;
}

function Labelled({ label, text }: { label: string; text: string }) {
  return (
    <div className="labelled">
      <h3>{label}</h3>
      <Words text={text} />
    </div>
  );
}

function Call({ call, run }: { call: ShownCall; run: string }) {
  const [wantsAll, setWantsAll] = useState(false);
  const whole = useAdmin<ShownCall>(wantsAll ? `turns/${run}/calls/${encodeURIComponent(call.id)}` : undefined);
  const { toolName, status, input, result, isCut, durationMs, depth } = whole.data ?? call;
  return (
    <li style={{ marginInlineStart: 20 * Math.min(depth, 3) }}>
      <p>
        <code>{toolName}</code> <CallStatus of={status} />{" "}
        {durationMs !== undefined && <span className="muted">{duration(durationMs)}</span>}
      </p>
      <div className="halves">
        {input !== undefined && <Labelled label="Input" text={input} />}
        {result !== undefined && <Labelled label={status === "error" ? "Error" : "Result"} text={result} />}
      </div>
      {result === undefined && (status === "done" || status === "error") && (
        <p className="muted">Its input and result are not stored.</p>
      )}
      {whole.error && <Notice tone="error">The rest could not be loaded.</Notice>}
      {isCut && !whole.data && (
        <Button
          size="small"
          aria-busy={whole.isLoading}
          onClick={() => (wantsAll ? whole.mutate() : setWantsAll(true))}
        >
          Show all of it
        </Button>
      )}
    </li>
  );
}

function Prompt({ prompt: { instructions, tools, messages, caveats } }: { prompt: ShownPrompt }) {
  const shown = messages.map(({ role, text, isLate }, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: they have no ids, and keep their order.
    <Labelled key={index} label={isLate ? "Written while it worked" : (ROLES[role] ?? role)} text={text} />
  ));
  const earlier = shown.slice(0, -OPEN_MESSAGES);
  return (
    <div className="prompt stack">
      {caveats.length > 0 && <Notice tone="warning">{caveats.join(" ")}</Notice>}
      {instructions !== undefined && <Labelled label="Instructions" text={instructions} />}
      {tools.length > 0 && (
        <details>
          <summary>Tools on offer ({count(tools.length)})</summary>
          <Words
            text={tools.map(({ name, description }) => (description ? `${name}: ${description}` : name)).join("\n\n")}
          />
        </details>
      )}
      {earlier.length > 0 && (
        <details>
          <summary>Earlier messages ({count(earlier.length)})</summary>
          {earlier}
        </details>
      )}
      {shown.slice(-OPEN_MESSAGES)}
    </div>
  );
}

/** `stage` changes as the run goes on, and it is then read again. */
export function TurnInFull({ reference, stage }: { reference: string; stage: string }) {
  const [, navigate] = useLocation();
  const run = useAdmin<RunInFull>(withQuery(`turns/${reference}`, { stage }), { keepPreviousData: true });
  const toReplay = (
    <Button icon={FlaskConical} onClick={() => navigate(withQuery("/replay", { turns: reference }))}>
      Replay
    </Button>
  );
  return (
    <Loaded from={run}>
      {({ place, isHidden, prompt, whyNoPrompt, calls }) => (
        <>
          {calls.length > 0 && (
            <Panel title="Tool calls">
              <ol className="calls">
                {calls.map((call) => (
                  <Call key={call.id} call={call} run={reference} />
                ))}
              </ol>
            </Panel>
          )}
          <Panel
            title="Prompt"
            description={prompt ? `What ${prompt.model} was given.` : whyNoPrompt}
            actions={prompt && !place.isDM && toReplay}
          >
            {isHidden && <Hidden of={place} />}
            {prompt && <Prompt prompt={prompt} />}
          </Panel>
        </>
      )}
    </Loaded>
  );
}
