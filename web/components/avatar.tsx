import type { CSSProperties } from "react";

const graphemes = new Intl.Segmenter();

/** A name's first letter, on a colour that is always the same for it. */
export function Avatar({ name }: { name: string }) {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  const initial = graphemes.segment(name.trim()).containing(0)?.segment.toUpperCase();
  return (
    <span className="avatar" aria-hidden="true" data-initial={initial} style={{ "--hue": hue } as CSSProperties} />
  );
}
