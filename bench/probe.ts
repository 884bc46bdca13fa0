// Preloaded into the server, so that the benchmarks can ask what it uses, on any system.
import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { getHeapSpaceStatistics } from "node:v8";

export interface Usage {
  cpuMs: number;
  rssMb: number;
  peakRssMb: number;
  /** Objects and buffers. Compiled code is left out, as it comes and goes with the optimiser. */
  heapMb: number;
  /** Those that keep the process alive. */
  timers: number;
  handles: number;
  sockets: number;
  /** To Postgres and Redis, since the start. */
  storeKb: number;
}

const { DATABASE_URL, REDIS_URL } = process.env;
const storePorts = [
  DATABASE_URL && Number(new URL(DATABASE_URL).port || 5432),
  REDIS_URL && Number(new URL(REDIS_URL).port || 6379),
];
const open = new Set<Socket>();
const toStores = new Set<Socket>();
let closedBytes = 0;

// The system's own figure begins at the size of the parent process.
let peakRss = 0;
if (process.env.BENCH_PEAK_RSS) {
  setInterval(() => {
    peakRss = Math.max(peakRss, process.memoryUsage.rss());
  }, 10).unref();
}

function track(message: unknown) {
  const { socket } = message as { socket: Socket };
  open.add(socket);
  socket.once("connect", () => storePorts.includes(socket.remotePort ?? -1) && toStores.add(socket));
  socket.once("close", () => {
    open.delete(socket);
    if (toStores.delete(socket)) closedBytes += socket.bytesWritten;
  });
}
subscribe("net.client.socket", track);
subscribe("net.server.socket", track);

process.on("message", async (message) => {
  // Finalisers run between collections, and free more. A request of `fetch` needs several rounds.
  for (let pass = 0; message === "collect" && pass < 4; pass++) {
    gc?.();
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const { user, system } = process.cpuUsage();
  const { rss, arrayBuffers } = process.memoryUsage();
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => !/code|trusted/.test(space_name));
  const resources = process.getActiveResourcesInfo();
  const timers = resources.filter((kind) => kind === "Timeout").length;
  process.send?.({
    cpuMs: (user + system) / 1000,
    rssMb: rss / 2 ** 20,
    peakRssMb: Math.max(peakRss, rss) / 2 ** 20,
    heapMb: spaces.reduce((sum, space) => sum + space.space_used_size, arrayBuffers) / 2 ** 20,
    timers,
    handles: resources.length - timers,
    sockets: open.size,
    storeKb: [...toStores].reduce((sum, socket) => sum + socket.bytesWritten, closedBytes) / 1000,
  } satisfies Usage);
});
// A benchmark that is killed must leave no server behind.
process.on("disconnect", () => process.exit());
