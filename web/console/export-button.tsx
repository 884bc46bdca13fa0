import { Download } from "lucide-react";
import { download } from "../chat/download.ts";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/notice.tsx";
import { useAction, withQuery } from "./data.tsx";

/** A button that saves one of the console's lists as CSV, and the notice that says if that failed. */
export function useExport(list: string, filters: Record<string, string | undefined> = {}) {
  const { run, isBusy, error } = useAction();
  const save = () => download(withQuery(`/api/admin/console/${list}/export`, filters), `${list}.csv`);
  return {
    button: (
      <Button icon={Download} aria-busy={isBusy} onClick={() => run(save)}>
        {isBusy ? "Exporting…" : "Export CSV"}
      </Button>
    ),
    failure: error && <Notice tone="error">The export failed. {error}</Notice>,
  };
}
