import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { fileErrand } from "../errands.ts";
import { type Cases, compare } from "../measure.ts";
import { withSession } from "../session.ts";
import { openChannel, upload } from "../web-client.ts";
import { workbooks } from "../workbook.ts";

export const files = withSession(async ({ web, time, turn, onEach }) => {
  await compare("A question about a log", 5, {
    ...onEach("10 kB", (room) => turn(room, fileErrand(10_000))),
    ...onEach("10 MB", (room) => turn(room, fileErrand(10_000_000))),
  });

  await workbooks();

  const channel = await openChannel(web, crypto.randomUUID());
  const transfers: Cases = {};
  for (const [size, bytes] of Object.entries({ "10 kB": 10_000, "50 MB": 50_000_000 })) {
    const data = randomBytes(bytes);
    let id = "";
    transfers[`Upload, ${size}`] = () =>
      time(async () => {
        id = await upload(web, channel, "data.bin", data);
      });
    transfers[`Download, ${size}`] = async () => {
      let got = new ArrayBuffer();
      const figures = await time(async () => {
        got = await (await web.request("GET", `${channel}/files/${id}`)).arrayBuffer();
      });
      assert(data.equals(new Uint8Array(got)), "The file came back changed.");
      await web.call("DELETE", `${channel}/uploads/${id}`);
      return figures;
    };
  }
  await compare("Files in web chat", 5, transfers);
});
