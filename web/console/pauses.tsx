import { useId, useState } from "react";
import type { SWRResponse } from "swr";
import type { Pauses } from "../../lib/store/pauses.ts";
import { request } from "../chat/api.ts";
import { Badge } from "../components/badge.tsx";
import { Button } from "../components/button.tsx";
import { Field, Switch } from "../components/field.tsx";
import { Notice } from "../components/notice.tsx";
import { Confirm } from "./confirm.tsx";
import { Loaded, useAction, useAdmin, useSetup } from "./data.tsx";
import { Panel } from "./view.tsx";

const PAUSE_ALL = "Until you resume, people who write to the bot are told that it is paused.";

export const usePauses = (): SWRResponse<Pauses> => useAdmin<Pauses>("pauses");

export function PauseControls() {
  const pauses = usePauses();
  const known = useSetup()?.tools ?? [];
  const [isAsking, setAsking] = useState(false);
  const [name, setName] = useState("");
  const [warning, setWarning] = useState<string>();
  const { run, error } = useAction();
  const suggestions = useId();

  async function change(method: "PUT" | "DELETE", tool?: string) {
    const path = `/api/admin/pauses/${tool === undefined ? "turns" : `tools/${encodeURIComponent(tool)}`}`;
    const changed = await request<Pauses & { warning?: string }>(method, path);
    setWarning(changed.warning);
    await pauses.mutate(changed, { revalidate: false });
  }

  return (
    <Panel title="Pauses" description="They hold on every instance, with no deploy.">
      {error && <Notice tone="error">{error}</Notice>}
      {warning && <Notice tone="warning">{warning}</Notice>}
      <Loaded from={pauses}>
        {({ turns, tools }) => (
          <>
            <Switch
              label="Pause all turns"
              hint={PAUSE_ALL}
              checked={turns}
              onChange={(isOn) => (isOn ? setAsking(true) : run(() => change("DELETE")))}
            />
            <form
              className="filters"
              onSubmit={(event) => {
                event.preventDefault();
                run(() => change("PUT", name.trim()).then(() => setName("")));
              }}
            >
              <Field
                label="Pause one tool"
                placeholder="A name, or a pattern with *"
                list={suggestions}
                required
                pattern=".*[^\s.].*"
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
              <datalist id={suggestions}>
                {known.map((tool) => (
                  <option key={tool} value={tool} />
                ))}
              </datalist>
              <Button type="submit">Pause</Button>
            </form>
            {tools.length > 0 && (
              <ul className="rows" aria-label="Paused tools">
                {tools.map((tool) => (
                  <li key={tool}>
                    <span>
                      <code>{tool}</code> <Badge tone="warning">Paused</Badge>
                    </span>
                    <Button
                      size="small"
                      aria-label={`Resume ${tool}`}
                      onClick={() => run(() => change("DELETE", tool))}
                    >
                      Resume
                    </Button>
                  </li>
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
      {isAsking && (
        <Confirm
          label="Pause all turns"
          effect={PAUSE_ALL}
          isRisky
          act={() => change("PUT")}
          onClose={() => setAsking(false)}
        />
      )}
    </Panel>
  );
}
