import { type RefObject, useLayoutEffect, useRef, useState } from "react";

const AT_END_PX = 24;
const FAR_PX = 120;

/**
 * Keeps a list at its end while it grows, until the reader scrolls up or unfolds something. A change of `jumps` goes to
 * the end in any case. A change of `found` lets go of it. Says whether the end is out of sight.
 */
export function useFollowing(
  scroller: RefObject<HTMLElement | null>,
  isOn: boolean,
  jumps: number,
  found: unknown,
): boolean {
  const [isFar, setFar] = useState(false);
  const position = useRef({ isFollowing: true, top: 0 });
  const isAllowed = useRef(isOn);
  const release = useRef(() => {});

  useLayoutEffect(() => {
    isAllowed.current = isOn;
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: each jump starts it afresh
  useLayoutEffect(() => {
    const list = scroller.current;
    if (!list?.firstElementChild) return;
    const now = position.current;
    const distance = () => list.scrollHeight - list.clientHeight - list.scrollTop;
    // Rows are measured over a few frames, and a jump has to outlast that.
    let isJumping = true;
    let frame = requestAnimationFrame(function settle() {
      if (now.isFollowing && distance() > 1) keepUp();
      else if (++stillFrames > 3) isJumping = false;
      if (isJumping) frame = requestAnimationFrame(settle);
    });
    let stillFrames = 0;

    function keepUp() {
      if (!list) return;
      noteScroll();
      if (now.isFollowing && (isAllowed.current || isJumping)) list.scrollTop = list.scrollHeight;
      now.top = list.scrollTop;
      setFar(distance() > FAR_PX);
    }

    function noteScroll() {
      if (!list) return;
      const hasMovedUp = list.scrollTop < now.top - 1;
      if (distance() <= (hasMovedUp ? 1 : AT_END_PX)) now.isFollowing = true;
      else if (hasMovedUp && !isJumping) now.isFollowing = false;
      now.top = list.scrollTop;
    }

    function letGo() {
      isJumping = false;
      now.isFollowing = false;
    }

    release.current = letGo;
    now.isFollowing = true;
    keepUp();
    const sizes = new ResizeObserver(keepUp);
    sizes.observe(list);
    sizes.observe(list.firstElementChild);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    list.addEventListener(
      "scroll",
      () => {
        noteScroll();
        setFar(distance() > FAR_PX && !(now.isFollowing && isAllowed.current));
      },
      options,
    );
    list.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && letGo(), options);
    list.addEventListener(
      "click",
      ({ target }) => (target as Element).closest("[aria-expanded=false]") && letGo(),
      options,
    );
    return () => {
      cancelAnimationFrame(frame);
      sizes.disconnect();
      listening.abort();
    };
  }, [scroller, jumps]);

  useLayoutEffect(() => {
    if (found) release.current();
  }, [found]);

  return isFar;
}
