/**
 * Sends a call at once if none is under way. Those that come meanwhile go together afterwards, so a busy process makes
 * few requests and a quiet one waits for nothing. `send` gives one result for each item.
 */
export function batched<Item, Result>(maxItems: number, send: (items: Item[]) => Promise<Result[]>) {
  let waiting: { item: Item; resolve(result: Result): void; reject(error: unknown): void }[] = [];
  let underWay = 0;

  function flush(): void {
    const batch = waiting;
    waiting = [];
    underWay++;
    send(batch.map(({ item }) => item))
      .then(
        (results) => batch.forEach(({ resolve }, index) => void resolve(results[index] as Result)),
        (error: unknown) => batch.forEach(({ reject }) => void reject(error)),
      )
      .then(() => --underWay === 0 && waiting.length && flush());
  }

  return (item: Item) =>
    new Promise<Result>((resolve, reject) => {
      if (waiting.push({ item, resolve, reject }) >= maxItems || !underWay) flush();
    });
}
