import { expect, test } from "vitest";
import { stage, stamp } from "./stage.ts";

const file = { name: "chart.png", mimeType: "image/png", data: new Uint8Array([137, 0, 255]) };

test.for(["mention", "command"])("uploads in answer to a %s, with no token, and finds the file", async (how) => {
  const { slack, adapter, hear, argsOf } = await stage();
  const sent = slack[how]("Draw it");
  const { place, position } = await hear(sent);
  await new Promise((resolve) => setTimeout(resolve, 2));
  const shown = await adapter.files.upload(place, file, stamp);
  expect(shown.fileName).toBe("chart.png");
  expect(slack.botMessages(sent)).toMatchObject([{ files: [file] }]);
  expect(argsOf("upload_url")).toMatchObject([{ hasToken: false }]);
  expect(await adapter.find(place, { reference: "ref1", after: position })).toEqual([shown]);
});

test.for([
  [{ status: 503 }, "uncertain"],
  [{ drop: "request" }, "uncertain"],
  [{ status: 413 }, "rejected"],
])("a transfer that meets %o is %s and shares nothing", async ([fault, kind]) => {
  const { slack, adapter, hear } = await stage();
  const sent = slack.mention("Draw it");
  slack.disturb(({ name }) => (name === "upload_url" ? fault : undefined));
  await expect(adapter.files.upload((await hear(sent)).place, file, stamp)).rejects.toMatchObject({
    trouble: { kind },
  });
  expect(slack.botMessages(sent)).toEqual([]);
});

test("reacts by name or character, and a repeat is no error", async () => {
  const { slack, adapter, hear } = await stage();
  const sent = slack.mention("Hi");
  const question = await hear(sent);
  for (const emoji of [":eyes:", "eyes", "❤️", "🤖"]) await adapter.actions.react(question, sent.id, emoji, true);
  expect(slack.messages(sent)[0].reactions).toEqual(["eyes", "heart", "robot_face"]);
  for (const emoji of ["eyes", "👀"]) await adapter.actions.react(question, sent.id, emoji, false);
  expect(slack.messages(sent)[0].reactions).toEqual(["heart", "robot_face"]);
  await expect(adapter.actions.react(question, sent.id, "no such", true)).rejects.toThrow("invalid_name");
});

test("reads a user group once, and says so when it cannot", async () => {
  const { slack, adapter, argsOf } = await stage();
  slack.say("Hi", { user: "U2", roles: ["SOPS", "SDEV"] });
  expect(await adapter.directory.isInGroup({ userId: "U2" }, ["U9", "SOPS"], slack.teamId)).toBe(true);
  expect(await adapter.directory.isInGroup({ userId: "U3" }, ["SOPS"], slack.teamId)).toBe(false);
  expect(argsOf("usergroups.users.list")).toEqual([{ usergroup: "SOPS" }]);
  slack.disturb(() => ({ error: "missing_scope" }));
  await expect(adapter.directory.isInGroup({ userId: "U2" }, ["SDEV"], slack.teamId)).rejects.toThrow("missing_scope");
  expect(await adapter.directory.isInGroup({ userId: "U2" }, ["SDEV", "SOPS"], slack.teamId)).toBe(true);
  slack.disturb();
  expect(await adapter.directory.isInGroup({ userId: "U2" }, ["SDEV"], slack.teamId)).toBe(true);
});
