import { CircleAlert, FileText, RotateCw, X } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "../components/button.tsx";
import { sizeOf } from "../components/format.ts";
import type { Attachment, Composition } from "./composition.ts";

function Thumbnail({ file }: { file: File | undefined }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    // Not SVG, which opened from this address would be a page of the app.
    if (!file || !/^image\/(png|jpeg|gif|webp|avif)$/.test(file.type)) return;
    const created = URL.createObjectURL(file);
    setUrl(created);
    return () => URL.revokeObjectURL(created);
  }, [file]);
  return url ? <img src={url} alt="" onError={() => setUrl(undefined)} /> : <FileText />;
}

function statusOf({ size, stored, failure, problem, percent }: Attachment): string {
  if (problem) return "Will not be read";
  if (failure) return "Upload failed";
  const total = size === undefined ? "" : sizeOf(size);
  return stored ? total : `${percent}% of ${total}`;
}

/** `onDone` takes the focus from a button that is about to go. */
export function Attachments({ composition, onDone }: { composition: Composition; onDone(): void }) {
  const { attachments } = composition.state;
  if (attachments.length === 0) return null;
  return (
    <ul className="composer-files" aria-label="Attachments">
      {attachments.map((attachment) => {
        const { key, name, source, stored, failure, percent } = attachment;
        const isUploading = !stored && !failure;
        const act = (action: "upload" | "remove") => () => {
          composition[action](attachment);
          onDone();
        };
        return (
          <li key={key} data-failed={failure ? "" : undefined}>
            <span className="composer-thumbnail">{failure ? <CircleAlert /> : <Thumbnail file={source?.file} />}</span>
            <span className="composer-file-text">
              <span className="truncate" title={name}>
                {name}
              </span>
              <small className="truncate">{statusOf(attachment)}</small>
            </span>
            {failure && <IconButton size="small" icon={RotateCw} label={`Retry ${name}`} onClick={act("upload")} />}
            <IconButton
              size="small"
              icon={X}
              label={`${isUploading ? "Cancel" : "Remove"} ${name}`}
              onClick={act("remove")}
            />
            {isUploading && <progress max={100} value={percent} aria-label={`Uploading ${name}`} />}
          </li>
        );
      })}
    </ul>
  );
}
