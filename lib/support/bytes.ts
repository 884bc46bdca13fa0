// Node 24 never frees a Blob whose own `stream()` has been called, and `fetch` calls it on each Blob of a body.

export const streamOf = (data: Uint8Array | string) =>
  new Response(data as BodyInit).body as ReadableStream<Uint8Array<ArrayBuffer>>;

/** A file for a request's body. Give `FormData` no other name for it, or it makes a plain copy. */
export const fileToSend = (data: Uint8Array | string, name: string, type?: string): File =>
  Object.assign(new File([data as BlobPart], name, { type }), { stream: () => streamOf(data) });
