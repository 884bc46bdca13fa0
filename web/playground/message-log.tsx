import { type ReactNode, useLayoutEffect, useRef } from "react";

const FOLLOW_MARGIN_PX = 48;

interface MessageLogProps {
  label: string;
  /** When this changes, the log follows again even if the reader had scrolled away. */
  followKey?: string;
  children: ReactNode;
}

/** Keeps the end of the child marked `data-latest` in sight as it grows, unless the reader scrolls away. */
export function MessageLog({ label, followKey, children }: MessageLogProps) {
  const log = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const followedKey = useRef(followKey);

  /** How far the end of the latest child lies below the log's edge. */
  function overhang(): number {
    const latest = log.current?.querySelector("[data-latest=true]");
    if (!log.current || !latest) return 0;
    return latest.getBoundingClientRect().bottom - log.current.getBoundingClientRect().bottom;
  }

  useLayoutEffect(() => {
    if (followKey !== followedKey.current) following.current = true;
    followedKey.current = followKey;
    if (following.current) log.current?.scrollBy(0, overhang());
  });

  function noteScroll() {
    following.current = Math.abs(overhang()) < FOLLOW_MARGIN_PX;
  }

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls has to be reachable by keyboard
    <div ref={log} className="message-log" role="log" aria-label={label} tabIndex={0} onScroll={noteScroll}>
      {children}
    </div>
  );
}
