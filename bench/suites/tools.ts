import assert from "node:assert/strict";
import { toolErrand, until } from "../errands.ts";
import { compare } from "../measure.ts";
import type { InteractiveRoom } from "../rooms.ts";
import { withSession } from "../session.ts";

export const tools = withSession(({ turn, onEach }) =>
  compare("Tools", 11, {
    ...onEach("one local call", (room) => turn(room, toolErrand("look_up"))),
    ...onEach("a result of 500 kB", (room) => turn(room, toolErrand("look_up", { chars: 500_000 }))),
    ...onEach("one MCP call", (room) => turn(room, toolErrand("mcp_look_up_order"))),
    ...onEach("10 MCP calls at once", (room) => turn(room, toolErrand("mcp_look_up_order", { calls: 10 }))),
  }),
);

export const approvals = withSession(({ stage, turn, onEach }) => {
  const approve = (tool: string) => async (room: InteractiveRoom) => {
    const task = toolErrand(tool);
    await Promise.all([stage.answered(1), (await room.write(task.question))()]);
    const click = await until("an approval", room.approval);
    assert.equal(task.asked.at.length, 1, "The run went on without approval.");
    return turn(room, task, Promise.resolve(click));
  };
  return compare("From a click on Approve", 21, {
    ...onEach("a local tool", approve("refund")),
    ...onEach("an MCP tool", approve("mcp_refund_order")),
  });
});
