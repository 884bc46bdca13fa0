/** Where uploads are kept. Objects are small, as a file is stored in parts. Keys are letters, digits and `/ . _ -`. */
export interface FileStore {
  /** Replaces what the key holds. */
  put(key: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  get(key: string): Promise<ReadableStream<Uint8Array> | undefined>;
  /** A key that holds nothing is no error. */
  delete(keys: string[]): Promise<void>;
}
