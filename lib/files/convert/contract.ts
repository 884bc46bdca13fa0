export type DocumentType = "docx" | "pptx" | "odt" | "odp" | "odg" | "rtf";

/** The work that libraries do in one piece, and that can take much memory. */
export interface Jobs {
  document(input: {
    bytes: Uint8Array;
    type: DocumentType;
  }): Promise<{ text: string; charts: number; isWhole: boolean }>;
  /** It stops after the page on which it passes `upTo` characters. */
  pdf(input: { bytes: Uint8Array; upTo: number }): Promise<string>;
  /** An upright JPEG of at most `COPY_PIXELS` a side. */
  picture(input: { bytes: Uint8Array; type: string }): Promise<Uint8Array>;
}

/** Where a host does that work. It rejects with `FileUnavailable`, or with the signal's reason. */
export interface Converter {
  /** How many XML elements of a document it has the memory for. */
  maxElements: number;
  run<Name extends keyof Jobs>(
    job: Name,
    input: Parameters<Jobs[Name]>[0],
    signal: AbortSignal,
  ): ReturnType<Jobs[Name]>;
}
