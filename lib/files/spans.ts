/** A stretch of a file's text that has been read. Without `to`, it reaches the end. */
export interface Span {
  id: string;
  from: number;
  to?: number | undefined;
  /** Its bytes were read, and not the text that was made of them. */
  isOriginal?: boolean;
}

export const original = (id: string): Span => ({ id, from: 0, isOriginal: true });

/** Whether the spans leave nothing of the file out, after its first so many characters. */
export function isCovered(id: string, start: number, spans: Span[]): boolean {
  const inOrder = spans.filter((span) => span.id === id).sort((one, other) => one.from - other.from);
  return inOrder.reduce((end, { from, to = Infinity }) => (from <= end ? Math.max(end, to) : end), start) === Infinity;
}
