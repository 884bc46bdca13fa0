import { CircleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import useSWR, { type SWRConfiguration, type SWRResponse } from "swr";
import { useLocation } from "wouter";
import { useSearch } from "wouter/use-browser-location";
import type { Setup } from "../../lib/store/console/views.ts";
import { request, sentenceOf } from "../chat/api.ts";
import { Button } from "../components/button.tsx";
import { EmptyState } from "../components/empty-state.tsx";
import { Loading } from "../components/loading.tsx";
import { Notice } from "../components/notice.tsx";

const POLL_MS = 1500;

type Query = Record<string, string | undefined>;

export function withQuery(path: string, query: Query): string {
  const given = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return given.size ? `${path}?${given}` : path;
}

/** A view keeps its filters and its page in its address. */
export function useQuery(): [Query, (next: Query) => void] {
  const [path, navigate] = useLocation();
  // The router's own hook decodes twice, which would change a pasted link.
  return [Object.fromEntries(new URLSearchParams(useSearch())), (next) => navigate(withQuery(path, next))];
}

export function useAdmin<Data>(
  /** Left out while it is not known yet. */
  path: string | undefined,
  { followsWhile, ...options }: SWRConfiguration<Data> & { followsWhile?(data: Data): boolean } = {},
): SWRResponse<Data> {
  return useSWR(path && `/api/admin/${path}`, (url: string) => request<Data>("GET", url), {
    ...options,
    // A new function on each render, as SWR does not ask one again once it has returned 0.
    refreshInterval: (data?: Data) => (data && followsWhile?.(data) ? POLL_MS : 0),
  });
}

export const useSetup = () => useAdmin<Setup>("console/setup", { revalidateIfStale: false }).data;

/** Runs one thing at a time, and keeps its failure to be shown. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  function run(work: () => Promise<unknown>): void {
    if (isBusy) return;
    setBusy(true);
    setError(undefined);
    work()
      .catch((failure: unknown) => setError(sentenceOf(failure)))
      .finally(() => setBusy(false));
  }
  return { run, isBusy, error };
}

export function Loaded<Data>({ from, children }: { from: SWRResponse<Data>; children(data: Data): ReactNode }) {
  const { data, error, mutate } = from;
  if (data !== undefined) {
    return (
      <>
        {error && <Notice tone="error">This may be out of date. {sentenceOf(error)}</Notice>}
        {children(data)}
      </>
    );
  }
  return (
    <div className="panel placeholder" role={error && "alert"}>
      {error ? (
        <EmptyState icon={CircleAlert} title="This could not be loaded" description={sentenceOf(error)}>
          <Button onClick={() => mutate()}>Try again</Button>
        </EmptyState>
      ) : (
        <Loading />
      )}
    </div>
  );
}
