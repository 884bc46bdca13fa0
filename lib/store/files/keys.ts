/** No segment is empty or starts with a dot, so a key means the same as a path, in a URL and in a bucket. */
const KEY = /^[\w-][\w.-]*(\/[\w-][\w.-]*)*$/;

export function checkedKey(key: string): string {
  if (!KEY.test(key)) throw new Error(`${JSON.stringify(key)} is not a key of the file store.`);
  return key;
}

/** Checks all the keys, then splits them into as many as one request may delete. */
export function inBatches(keys: string[], size: number): string[][] {
  const checked = keys.map(checkedKey);
  return Array.from({ length: Math.ceil(checked.length / size) }, (_, n) => checked.slice(n * size, (n + 1) * size));
}
