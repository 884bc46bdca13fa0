import sharp from "sharp";
import { COPY_PIXELS } from "../limits.ts";
import type { Jobs } from "./contract.ts";

/** sharp's own builds have no decoder for HEIC. */
async function openHeic(buffer: Uint8Array) {
  const { width, height, data } = await (await import("heic-decode")).default({ buffer });
  return sharp(data, { raw: { width, height, channels: 4 } });
}

export const picture: Jobs["picture"] = async ({ bytes, type }) =>
  (type === "image/heic" ? await openHeic(bytes) : sharp(bytes, { autoOrient: true, failOn: "error" }))
    .resize(COPY_PIXELS, COPY_PIXELS, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" })
    .jpeg({ quality: 75 })
    .toBuffer();
