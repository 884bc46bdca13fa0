import { Download, FileText, LoaderCircle } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { sizeOf } from "../../components/format.ts";
import type { FileRef } from "../../protocol.ts";
import { useStore } from "../context.ts";
import { blobUrlOf, download } from "../download.ts";
import { report } from "../toast.tsx";
import { reveal } from "./hidden.ts";

/** None of these can hold a script, as SVG can. */
const RASTER_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"];
const MAX_INLINE_BYTES = 10_000_000;

type FileProps = FileRef & { path: string };

export function Files({ files, folder }: { files: FileRef[]; folder: "files" | "artifacts" }) {
  const { path } = useStore();
  if (files.length === 0) return null;
  return (
    <div className="files">
      {files.map((file) => {
        const View = RASTER_TYPES.includes(file.mimeType) && (file.size ?? 0) <= MAX_INLINE_BYTES ? Picture : Chip;
        return <View key={file.id} {...file} path={`${path}/${folder}/${encodeURIComponent(file.id)}`} />;
      })}
    </div>
  );
}

function Chip({ name, size, path }: FileProps) {
  const [isFetching, setFetching] = useState(false);

  async function save() {
    if (isFetching) return;
    setFetching(true);
    await download(path, name).catch(report);
    setFetching(false);
  }

  return (
    <button type="button" className="file-chip" onClick={save}>
      <span className="visually-hidden">Download </span>
      {isFetching ? <LoaderCircle className="spin" /> : <FileText />}
      <span className="truncate">{reveal(name)}</span>
      {size !== undefined && <small>{sizeOf(size)}</small>}
    </button>
  );
}

function Picture(file: FileProps) {
  const { name, mimeType, path } = file;
  const [url, setUrl] = useState<string>();
  const [isBroken, setBroken] = useState(false);
  const [isEnlarged, setEnlarged] = useState(false);

  useEffect(() => {
    const leaving = new AbortController();
    const fetching = blobUrlOf(path, mimeType, leaving.signal);
    fetching.then(setUrl, () => leaving.signal.aborted || setBroken(true));
    return () => {
      leaving.abort();
      fetching.then(URL.revokeObjectURL, () => {});
    };
  }, [path, mimeType]);

  if (isBroken) return <Chip {...file} />;
  return (
    <>
      <button type="button" className="picture" aria-label={`Enlarge ${name}`} onClick={() => setEnlarged(true)}>
        {url && <img src={url} alt={name} onError={() => setBroken(true)} />}
      </button>
      {isEnlarged && (
        <Dialog title={reveal(name)} shape="wide" onClose={() => setEnlarged(false)}>
          <img className="enlarged" src={url} alt={name} />
          <div className="dialog-actions">
            <Button icon={Download} onClick={() => download(path, name).catch(report)}>
              Download
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
