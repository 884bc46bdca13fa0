import { streamOf } from "../../support/bytes.ts";
import { unlessAborted } from "../../support/time.ts";
import { checkSize } from "../body.ts";
import { COPY_PIXELS, MB } from "../limits.ts";
import { createQueue } from "../queue.ts";
import { asRefusal, cannotShrink } from "../refusals.ts";
import type { Converter, Jobs } from "./contract.ts";

const MAX_BYTES = 20 * MB;

/** The part of Cloudflare's Images binding that is used here. */
export interface Images {
  input(stream: ReadableStream<Uint8Array>): {
    transform(options: object): { output(options: object): Promise<{ response(): Response }> };
  };
}

const inTurn = createQueue();

async function shrink(images: Images | undefined, bytes: Uint8Array): Promise<Uint8Array> {
  if (!images) throw Object.assign(cannotShrink(), { fix: "To read large photos, bind Images as THREADLINE_IMAGES." });
  const made = await images
    .input(streamOf(bytes))
    .transform({ width: COPY_PIXELS, height: COPY_PIXELS, fit: "scale-down" })
    .output({ format: "image/jpeg", quality: 75, background: "white" })
    .catch(() => Promise.reject(cannotShrink()));
  return new Uint8Array(await made.response().arrayBuffer());
}

/** A Worker can start no process, and has 128 MB for all its turns. */
export function isolateConverter(images: Images | undefined): Converter {
  const jobs: Jobs = {
    document: async (input) => (await import("./document.ts")).document(input),
    pdf: async (input) => (await import("./pdf.ts")).pdf(input),
    picture: ({ bytes }) => shrink(images, bytes),
  };
  return {
    maxElements: 25_000,
    run: (job, input, outer) =>
      inTurn(outer, async (signal) => {
        checkSize(input.bytes.length, MAX_BYTES);
        return unlessAborted<unknown>(jobs[job](input as never), signal).catch((error: unknown) => {
          signal.throwIfAborted();
          throw asRefusal(error);
        });
      }) as never,
  };
}
