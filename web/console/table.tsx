import { ChevronRight, ChevronsLeft, Inbox } from "lucide-react";
import type { ReactNode } from "react";
import type { Page } from "../../lib/store/console/views.ts";
import { Button } from "../components/button.tsx";
import { Loaded, useAdmin, useQuery, withQuery } from "./data.tsx";
import { Empty } from "./view.tsx";

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  /** The main column takes the room that is left, and on a phone comes first, on a line of its own. */
  kind?: "main" | "number";
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
}

export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row> & { rows: Row[] }) {
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ name, kind }) => (
            <th key={name} scope="col" data-kind={kind}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ name, kind, cell }) => (
              <td key={name} data-kind={kind} data-name={name}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface PagedTableProps<Row> extends TableProps<Row> {
  path: string;
  filters?: Record<string, string | undefined>;
  empty: ReactNode;
}

export function PagedTable<Row>({ path, filters, empty, ...table }: PagedTableProps<Row>) {
  const [query, setQuery] = useQuery();
  const page = useAdmin<Page<Row>>(withQuery(path, { ...filters, before: query.before }));
  const next = page.data?.next;
  function turnTo(before: string | undefined) {
    setQuery({ ...query, before });
    document.querySelector("h1")?.focus();
    scrollTo(0, 0);
  }
  const beyondTheEnd = (
    <Empty icon={Inbox} title="Nothing older" description="This page is past the end of the list." />
  );
  return (
    <>
      <Loaded from={page}>
        {({ rows }) => {
          if (!rows.length) return query.before ? beyondTheEnd : empty;
          return (
            <div className="panel list">
              <Table rows={rows} {...table} />
            </div>
          );
        }}
      </Loaded>
      {(next || query.before) && (
        <nav className="actions pager" aria-label="Pages">
          <Button icon={ChevronsLeft} disabled={!query.before} onClick={() => turnTo(undefined)}>
            Newest
          </Button>
          <Button disabled={!next} onClick={() => turnTo(next)}>
            Older
            <ChevronRight />
          </Button>
        </nav>
      )}
    </>
  );
}
