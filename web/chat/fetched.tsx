import type { ReactNode } from "react";
import useSWR, { type SWRResponse } from "swr";
import { Loading } from "../components/loading.tsx";
import { Notice } from "../components/notice.tsx";
import { type ApiError, request } from "./api.ts";

/** Fetches again when the tab regains the focus or the network, and never on a timer. */
export const useFetched = <Data,>(path: string) =>
  useSWR<Data, ApiError>(path, () => request<Data>("GET", path), { shouldRetryOnError: false, dedupingInterval: 0 });

export function Failure({ sentence, onRetry }: { sentence: string; onRetry(): void }) {
  return (
    <Notice tone="error">
      {sentence}{" "}
      <button type="button" onClick={onRetry}>
        Try again
      </button>
    </Notice>
  );
}

export function Fetched<Data>({
  from,
  children,
}: {
  from: SWRResponse<Data, ApiError>;
  children(data: Data): ReactNode;
}) {
  if (from.data !== undefined) return children(from.data);
  return from.error ? <Failure sentence={from.error.message} onRetry={() => from.mutate()} /> : <Loading />;
}
