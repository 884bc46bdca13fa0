import { useMemo, useState } from "react";
import useSWRImmutable from "swr/immutable";
import type { ToolCallDetail } from "../../../lib/contract/reply.ts";
import { Code } from "../../components/code.tsx";
import { SegmentedControl } from "../../components/segmented-control.tsx";
import { useModule } from "../../components/use-module.ts";
import { request } from "../api.ts";
import { useStore } from "../context.ts";
import { Fetched } from "../fetched.tsx";
import { editsIn } from "./edits.ts";
import { jsonOf, reveal } from "./hidden.ts";

const loadDiff = () => import("./diff.tsx");

export const Json = ({ title, value }: { title: string; value: unknown }) => (
  <Code title={title} language="json" text={reveal(jsonOf(value))} />
);

/** Nothing, unless the input changes a text. */
export function Edits({ input }: { input: unknown }) {
  const edits = useMemo(() => editsIn(input), [input]);
  const loaded = useModule(loadDiff, edits.length > 0);
  // biome-ignore lint/suspicious/noArrayIndexKey: an edit has no identity but its place
  return loaded && edits.map((edit, index) => <loaded.Diff key={index} edit={edit} />);
}

export function ToolDetail({ id }: { id: string }) {
  const path = `${useStore().path}/calls/${encodeURIComponent(id)}`;
  const call = useSWRImmutable(path, () => request<ToolCallDetail>("GET", path), { shouldRetryOnError: false });
  return <Fetched from={call}>{(detail) => <Detail {...detail} />}</Fetched>;
}

function parsed(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

function Detail({ toolName, input, output, raw, durationMs }: ToolCallDetail) {
  const [view, setView] = useState<"call" | "raw">("call");
  // The AI SDK wraps what a model is given.
  const given = (output as { value?: unknown } | null)?.value ?? output;
  const result = typeof given === "string" ? parsed(given) : given;
  return (
    <>
      <div className="tool-facts">
        <span className="truncate">
          <code>{toolName}</code> ·{" "}
          {durationMs < 1000 ? `${Math.round(durationMs)} ms` : `${(durationMs / 1000).toFixed(1)} s`}
        </span>
        <SegmentedControl
          label="View"
          options={[
            { value: "call", label: "Call" },
            { value: "raw", label: "Raw" },
          ]}
          value={view}
          onChange={setView}
        />
      </div>
      {view === "raw" ? (
        <Code title="Raw result" text={raw} />
      ) : (
        <>
          <Edits input={input} />
          <Json title="Input" value={input} />
          {typeof result === "string" ? <Code title="Output" text={result} /> : <Json title="Output" value={result} />}
        </>
      )}
    </>
  );
}
