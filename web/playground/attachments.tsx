import { FileText, Paperclip, X } from "lucide-react";
import { useRef } from "react";
import type { FileView } from "../../testing/playground/protocol.ts";
import { IconButton } from "../components/button.tsx";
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

export function AttachButton({ onPick }: { onPick(files: File[]): void }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton label="Attach files" icon={Paperclip} size="small" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          // So that the same file can be picked again.
          target.value = "";
        }}
      />
    </>
  );
}

/** A file that waits in the box to be sent. */
export function AttachedFile({ file, onRemove }: { file: File; onRemove(): void }) {
  return (
    <div className="reply-context">
      <FileText />
      <span>
        {file.name} · {sizeOf(file.size)}
      </span>
      <IconButton label={`Remove ${file.name}`} icon={X} size="small" onClick={onRemove} />
    </div>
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
