import { FileText } from "lucide-react";
import type { FileView } from "../../testing/playground/protocol.ts";
import { sizeOf } from "../components/format.ts";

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
