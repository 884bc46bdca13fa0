// Node 24 never frees a Blob whose own `stream()` has been called, and `fetch` calls it on each Blob of a body.

export const streamOf = (data: Uint8Array | string) =>
  new Response(data as BodyInit).body as ReadableStream<Uint8Array<ArrayBuffer>>;

/** A file for a request's body. Give `FormData` no other name for it, or it makes a plain copy. */
export const fileToSend = (data: Uint8Array | string, name: string, type?: string): File =>
  Object.assign(new File([data as BlobPart], name, { type }), { stream: () => streamOf(data) });

const CHUNK = 0x2000;

export function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += CHUNK) binary += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
  return btoa(binary);
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  // `Uint8Array.from` would first build an array of numbers, many times the size of a file.
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
