import { FileUnavailable } from "../../contract/errors.ts";
import { createQueue } from "../queue.ts";
import { tooComplex, Unreadable } from "../refusals.ts";
import type { Converter } from "./contract.ts";
import type { Reply } from "./file-converter.ts";

const inTurn = createQueue();

const broken = (fault: string) =>
  new FileUnavailable("my reader for such files does not start", `The file converter does not start: ${fault}`);

/** A build puts the program beside its bundle. Vercel finds it by this spelling. */
const program = () =>
  import.meta.url.endsWith(".ts")
    ? new URL(import.meta.url.replace(/process\.ts$/, "file-converter.ts"))
    : new URL("./file-converter.js", import.meta.url);

function convert(job: string, input: object, signal: AbortSignal): Promise<Reply> {
  const child = process.getBuiltinModule("node:child_process").fork(program(), {
    execArgv: ["--max-old-space-size=208", "--max-semi-space-size=4"],
    // It opens what strangers send, so it gets no secrets.
    env: {},
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    killSignal: "SIGKILL",
    signal,
  });
  return new Promise((resolve, reject) => {
    child.once("message", resolve);
    child.on("error", (error) => reject(signal.aborted ? signal.reason : broken(error.message)));
    child.once("close", (code) => reject(code === 1 ? broken(`${program()} failed`) : tooComplex()));
    child.send([job, input], () => {});
  });
}

/** Converts each file in a process of its own, so that none can block the bot or use up its memory. */
export const processConverter: Converter = {
  maxElements: 100_000,
  run: (job, input, outer) =>
    inTurn(outer, async (signal) => {
      const reply = await convert(job, input, signal);
      if ("result" in reply) return reply.result;
      throw "why" in reply ? new Unreadable(reply.why, reply.advice) : broken(reply.fault);
    }) as never,
};
