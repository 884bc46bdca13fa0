import { FileText } from "lucide-react";
import type { FileView } from "../../testing/playground/protocol.ts";

const sizeOf = (bytes: number) => (bytes < 1000 ? `${bytes} bytes` : `${Math.round(bytes / 1000)} kB`);

export function FileLink({ name, bytes, url }: FileView) {
  return (
    <a className="file" href={url} download={name}>
      <FileText />
      <span>{name}</span>
      <small>{sizeOf(bytes)}</small>
    </a>
  );
}

export function Reactions({ emoji }: { emoji: string[] }) {
  return (
    <ul className="reactions" aria-label="Reactions">
      {emoji.map((each) => (
        <li key={each}>{each}</li>
      ))}
    </ul>
  );
}
