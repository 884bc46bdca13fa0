import { useEffect, useState } from "react";

/** Takes files that are dropped anywhere on the page, and says whether some are being held over it. */
export function useFileDrop(target: { attach(files: File[]): void }): boolean {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // Each element that the pointer crosses is entered before the last one is left.
    let depth = 0;
    const on = (type: `drag${"enter" | "over" | "leave"}` | "drop", nextDepth: () => number) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          depth = Math.max(0, nextDepth());
          setIsOver(depth > 0);
          if (type === "drop") target.attach([...event.dataTransfer.files]);
        },
        { signal: listening.signal },
      );
    on("dragenter", () => depth + 1);
    on("dragover", () => depth || 1);
    on("dragleave", () => depth - 1);
    on("drop", () => 0);
    return () => listening.abort();
  }, [target]);
  return isOver;
}
