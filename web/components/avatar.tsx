import type { CSSProperties } from "react";

const graphemes = new Intl.Segmenter();

/** A name's first letter, on a colour that is always the same for that person, so that namesakes differ. */
export function Avatar({ name, id = name }: { name: string; id?: string | undefined }) {
  const hue = [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  const initial = graphemes.segment(name.trim()).containing(0)?.segment.toUpperCase();
  return (
    <span className="avatar" aria-hidden="true" data-initial={initial} style={{ "--hue": hue } as CSSProperties} />
  );
}
