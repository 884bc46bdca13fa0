import type { Services } from "../../config/bot.ts";
import { ConfigError } from "../../contract/errors.ts";
import { partKeys } from "../../contract/files.ts";
import { personalDataStore } from "../../store/personal-data.ts";
import type { Allowance } from "./allowance.ts";

const UPLOADS_IN_STEP = 50;

/** Deletes the bytes of the uploads that erasure or pruning set aside, and then their rows. True when none is left. */
export async function deleteDiscarded({ db, files }: Services["stores"], bot: string, hasRoom: Allowance) {
  const store = personalDataStore(db, bot);
  while (hasRoom()) {
    const uploads = await store.discardedUploads(UPLOADS_IN_STEP);
    if (!uploads.length) return true;
    if (!files) throw new ConfigError("There are uploads to delete, but no file store is set up. Set it up again.");
    await files.delete(uploads.flatMap(partKeys));
    await store.forgetUploads(uploads.map(({ id }) => id));
  }
  return false;
}
