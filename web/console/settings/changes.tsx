import { History } from "lucide-react";
import { useState } from "react";
import { useSWRConfig } from "swr";
import { Link } from "wouter";
import type { ChangeRow } from "../../../lib/store/setting-records.ts";
import { request } from "../../chat/api.ts";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Notice } from "../../components/notice.tsx";
import { Confirm } from "../confirm.tsx";
import { Time } from "../labels.tsx";
import { type Column, PagedTable } from "../table.tsx";
import { Empty } from "../view.tsx";
import { isAboutSettings, settingsLink } from "./api.ts";
import { Differences, TargetName } from "./words.tsx";

/** Those of one target, or all. */
export function Changes({ target }: { target: string | undefined }) {
  const { mutate } = useSWRConfig();
  const [undoing, setUndoing] = useState<ChangeRow>();
  const [warning, setWarning] = useState<string>();

  async function undo({ id }: ChangeRow) {
    const undone = request<{ warning?: string }>("POST", `/api/admin/settings/changes/${id}/undo`);
    setWarning((await undone.finally(() => mutate(isAboutSettings))).warning);
  }

  const columns: Column<ChangeRow>[] = [
    { name: "When", cell: ({ at }) => <Time at={at} /> },
    {
      name: "For",
      cell: (row) => (
        <Link href={settingsLink(row.target, row.workspaceId)}>
          <TargetName {...row} />
        </Link>
      ),
    },
    {
      name: "Change",
      kind: "main",
      cell: (row) => (
        <>
          {row.undoes && <Badge>Undo</Badge>}
          <Differences of={row.differences} isShared={row.target === "bot"} />
        </>
      ),
    },
    {
      name: "Action",
      cell: (row) => (
        <Button size="small" onClick={() => setUndoing(row)}>
          Undo
        </Button>
      ),
    },
  ];

  return (
    <>
      {warning && <Notice tone="warning">{warning}</Notice>}
      <PagedTable
        label="Changes"
        path="settings/changes"
        filters={{ target }}
        columns={columns}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={History} title="No changes yet" description="Each change appears here, and can be undone." />
        }
      />
      {undoing && (
        <Confirm
          label="Undo this change"
          effect="From the next message, this holds instead."
          isRisky={false}
          act={() => undo(undoing)}
          onClose={() => setUndoing(undefined)}
        >
          <p>
            <Differences
              of={undoing.differences.map(({ name, before, after }) => ({ name, before: after, after: before }))}
              isShared={undoing.target === "bot"}
            />
          </p>
        </Confirm>
      )}
    </>
  );
}
