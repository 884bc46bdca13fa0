import { expect } from "vitest";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { test } from "./support.ts";

/** A member who has just sent through one instance, while all else goes to another. */
async function withMember(world) {
  const member = await world.join("Second");
  const far = member.via(world.through(world.instance));
  await world.start();
  return { member, far, remove: () => world.admin.call("DELETE", `${world.admin.workspace}/members/${member.id}`) };
}

const LOSSES = {
  "is removed": ({ remove }) => remove(),
  "signs out": ({ member }) => member.call("DELETE", "/api/web/session"),
};

const SENDS = {
  "a channel": (client, text) => client.say(text),
  "the chat API": (client, message) => client.call("POST", "/api/chat", { conversationId: "general", message }),
};

test.for(Object.keys(LOSSES).flatMap((loss) => Object.keys(SENDS).map((way) => [loss, way])))(
  "someone who %s cannot send to %s through another instance",
  async ([loss, way], { open }) => {
    const world = await open();
    const people = await withMember(world);
    await SENDS[way](people.far, "Before");
    await world.idle();
    await LOSSES[loss](people);
    await expect(SENDS[way](people.far, "After")).rejects.toThrow("401");
    await world.idle();
    expect((await world.admin.entries()).map(({ kind }) => kind)).toEqual(["message", "reply"]);
    expect(world.model.calls).toHaveLength(1);
  },
);

test("a removed member cannot approve a tool through another instance", async ({ open }) => {
  const refund = recorded({ needsApproval: true });
  const world = await open({ agent: { tools: { refund: refund.tool } } });
  world.model.script = callThenReport(calls("refund", { order: "A" }));
  const { far, remove } = await withMember(world);
  const { reply } = await SENDS["the chat API"](far, "call it");
  const approval = { id: reply.parts.find(({ type }) => type === "confirmation").requestId, approved: true };
  await remove();
  const decision = { role: "assistant", parts: [{ type: "dynamic-tool", state: "approval-responded", approval }] };
  await expect(SENDS["the chat API"](far, decision)).rejects.toThrow("401");
  await world.idle();
  expect(refund.runs).toEqual([]);
});

test("a channel that was deleted takes no message through another instance", async ({ open }) => {
  const world = await open();
  const { far } = await withMember(world);
  const { id } = await far.call("POST", `${far.workspace}/channels`, { name: "Brief" });
  const channel = `${far.workspace}/channels/${id}`;
  await far.say("Before", {}, channel);
  await world.idle();
  await world.admin.call("DELETE", channel);
  await expect(far.say("After", {}, channel)).rejects.toThrow("404");
  expect(world.model.calls).toHaveLength(1);
});
