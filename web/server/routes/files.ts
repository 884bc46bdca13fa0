import { PART_BYTES, partKeys } from "../../../lib/contract/files.ts";
import { fileCheck, newUpload, upload } from "../../protocol.ts";
import { beginUpload, fileResponse, fileStoreOf, isWhole, openFile, readFile, refOf } from "../files.ts";
import { readBytes, refusal } from "../http.ts";
import { whileAllowed } from "../recheck.ts";
import { CHANNEL, type InChannel, notFound, param, route } from "../route.ts";
import { randomId } from "../tokens.ts";

const BYTES = "application/octet-stream";

async function fileOf(call: InChannel) {
  const [file] = await call.web.uploads.find(call.viewer, [param(call, "file")]);
  if (!file) throw notFound("file");
  return file;
}

const wasSent = () => refusal(409, "This file is part of a message, and can no longer be changed.");

export const fileRoutes = [
  route(
    { method: "POST", path: `${CHANNEL}/uploads`, summary: "Begins an upload", body: newUpload, response: upload },
    async ({ web, site, viewer }, { body }) => ({
      ...(await beginUpload(web, viewer, site.bot.maxFileBytes, { ...body, id: randomId() })),
      partBytes: PART_BYTES,
    }),
  ),

  route(
    { method: "PUT", path: `${CHANNEL}/uploads/:file/parts/:part`, summary: "Sends one part of a file", takes: BYTES },
    async (call) => {
      const { c, web } = call;
      const file = await fileOf(call);
      if (file.isSent) throw wasSent();
      const part = Number(param(call, "part"));
      const key = partKeys(file)[part];
      if (!key) throw notFound("part of this file");
      const expected = Math.min(PART_BYTES, file.size - part * PART_BYTES);
      const bytes = await readBytes(c.req.raw, expected);
      if (bytes.length !== expected)
        throw refusal(400, `This part has ${bytes.length} of its ${expected} bytes. Send it again.`);
      await fileStoreOf(web).put(key, bytes);
      if (await web.uploads.gotPart(file.id, part)) return;
      await fileStoreOf(web).delete([key]);
      throw notFound("file");
    },
  ),

  route(
    {
      method: "GET",
      path: `${CHANNEL}/uploads/:file/check`,
      summary: "Whether the bot can read a file that has been uploaded",
      response: fileCheck,
    },
    async (call) => {
      const file = await fileOf(call);
      if (!isWhole(file)) throw refusal(409, `${file.name} was not uploaded to its end.`);
      return { ...refOf(file), problem: await call.site.checkFile(refOf(file), () => readFile(call.web, file)) };
    },
  ),

  route(
    { method: "DELETE", path: `${CHANNEL}/uploads/:file`, summary: "Removes a file that has not been sent" },
    async (call) => {
      const file = await fileOf(call);
      if (!(await call.web.uploads.removeUnsent(file.id))) throw wasSent();
      await fileStoreOf(call.web).delete(partKeys(file));
    },
  ),

  route({ method: "GET", path: `${CHANNEL}/files/:file`, summary: "Downloads a file", gives: BYTES }, async (call) => {
    const file = await fileOf(call);
    const body = isWhole(file) && (await openFile(fileStoreOf(call.web), file));
    if (!body) throw notFound("file");
    return fileResponse(whileAllowed(call, body), file);
  }),
];
