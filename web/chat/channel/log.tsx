import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { useCallback, useDeferredValue, useEffect, useMemo, useRef } from "react";
import { Button } from "../../components/button.tsx";
import { Loading } from "../../components/loading.tsx";
import type { Entry } from "../../protocol.ts";
import { useSession, useStore } from "../context.ts";
import { EntryRow, Thinking } from "../entries/entry.tsx";
import { Failure } from "../fetched.tsx";
import { autoscroll, format, timestamps } from "../settings.tsx";
import { type ChannelState, isUnfinished } from "./store.ts";
import { useFollowing } from "./use-following.ts";

const ROW_PX = 96;
/** The next page is fetched when so few rows are left. */
const ROWS_AHEAD = 15;
const THINKING = "thinking";

const everyRow = ({ count }: Range) => Array.from({ length: count }, (_, index) => index);

export function Log({ state }: { state: ChannelState }) {
  const { entries, outbox, waiting, live, hasOlder, hasNewer, paging, found } = state;
  const { virtualiseAbove, keepInMemory } = useSession();
  const store = useStore();
  const scroller = useRef<HTMLDivElement>(null);
  const view = { format: format.use(), showsTime: timestamps.use() };

  const rows = useMemo((): (Entry | typeof THINKING)[] => {
    if (hasNewer) return entries;
    const isWritten = entries.some((entry) => entry.kind === "reply" && isUnfinished(entry));
    const isAnswered = (id: string) => entries.some((entry) => entry.kind !== "message" && entry.answers === id);
    const isDue = outbox.length > 0 || !waiting.every(isAnswered);
    return [...entries, ...outbox, ...(isDue && !isWritten ? ([THINKING] as const) : [])];
  }, [entries, outbox, waiting, hasNewer]);

  const isWhole = entries.length <= virtualiseAbove && !hasOlder && !hasNewer;
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => (rows[index] as Entry | undefined)?.id ?? THINKING, [rows]),
    estimateSize: () => ROW_PX,
    initialOffset: rows.length * ROW_PX,
    rangeExtractor: isWhole ? everyRow : defaultRangeExtractor,
    // What is in sight is painted first.
    overscan: useDeferredValue(4, 0),
    paddingStart: 12,
    paddingEnd: 12,
    scrollPaddingStart: ROW_PX,
    // It keeps the reader's place when rows come and go above. Following the end is left to `useFollowing`.
    anchorTo: "end",
    scrollEndThreshold: -1,
  });
  const isFar = useFollowing(scroller, autoscroll.use() && !hasNewer, state.jumps, found);

  const foundAt = entries.findIndex(({ id }) => id === found?.id);
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each search, not when rows come above it
  useEffect(() => {
    if (foundAt >= 0) virtualizer.scrollToIndex(foundAt, { align: "start" });
  }, [found]);

  // This also brings `range` up to date.
  const items = virtualizer.getVirtualItems();
  const { startIndex = Infinity, endIndex = 0 } = virtualizer.range ?? {};
  // When few are kept, both ends must not be near at once, or each page would push the other out.
  const ahead = Math.min(ROWS_AHEAD, keepInMemory / 10);
  const mayBeShort = !hasNewer && entries.length <= virtualiseAbove && entries.length <= keepInMemory / 2;
  const isFull = entries.length >= keepInMemory;
  const wantsOlder = hasOlder && (mayBeShort || (startIndex <= ahead && (isFar || !isFull)));
  const wantsNewer = hasNewer && endIndex >= rows.length - 1 - ahead && startIndex > ahead;
  useEffect(() => {
    if (!paging && (wantsOlder || wantsNewer)) store.load(wantsOlder ? "older" : "newer");
  }, [store, paging, wantsOlder, wantsNewer]);

  const isAtEdge = paging?.direction === "older" ? startIndex === 0 : endIndex === rows.length - 1;
  return (
    <div className="log-frame">
      {/* Rows that scroll into being are not news, so the page announces replies itself. */}
      <div
        ref={scroller}
        className="log"
        role="log"
        aria-live="off"
        aria-label="Messages"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls has to be reachable by keyboard
        tabIndex={0}
        data-format={view.format}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          <div className="column" style={{ transform: `translateY(${items[0]?.start ?? 0}px)` }}>
            {items.map(({ key, index }) => {
              const row = rows[index];
              const previous = rows[index - 1] as Entry | undefined;
              return (
                <div
                  key={key}
                  ref={virtualizer.measureElement}
                  className="row"
                  data-index={index}
                  data-found={index === foundAt || undefined}
                >
                  {row === THINKING ? (
                    <Thinking agent={state.opened?.channel.pinnedAgent} />
                  ) : (
                    row && (
                      <EntryRow
                        entry={row}
                        previous={previous}
                        live={live[row.id]}
                        isQueued={waiting.indexOf(row.id) > 0}
                        isLast={index === rows.length - 1}
                        {...view}
                      />
                    )
                  )}
                </div>
              );
            })}
          </div>
        </div>
      </div>
      {paging && (paging.problem || isAtEdge) && (
        <div className="log-paging" data-direction={paging.direction}>
          {paging.problem ? (
            <Failure sentence={paging.problem} onRetry={() => store.load(paging.direction)} />
          ) : (
            <Loading label={`Loading ${paging.direction} messages…`} />
          )}
        </div>
      )}
      {(isFar || hasNewer) && (
        <Button className="log-latest" size="small" icon={ArrowDown} onClick={store.showLatest}>
          Jump to latest
        </Button>
      )}
    </div>
  );
}
