import { Actions, Button, Card, CardText, Field, Fields, LinkButton, Select, SelectOption, Table } from "chat";
import { expect } from "vitest";
import { test } from "./support.ts";

const LONG = "word ".repeat(100).trim();
const CARD = Card({
  title: "Order *7*",
  children: [
    CardText(LONG),
    Fields([Field({ label: "State", value: "late" })]),
    Table({ headers: ["Item"], rows: [["a|b", "2"]] }),
    Actions([
      Button({ id: "explain", label: "Explain", value: "7", style: "primary" }),
      Button({ id: "refund", label: "Refund", disabled: true }),
      LinkButton({ label: "Open", url: "https://shop.example/o (7)" }),
      Select({ id: "size", label: "Size", options: [SelectOption({ label: "Large", value: "l" })] }),
    ]),
  ],
});

test("a handler's card is shown whole, and only what it offers reaches onAction, once", async ({ open }) => {
  const pressed = [];
  const handlers = {
    onMention: (thread) => thread.post(CARD),
    async onAction({ actionId, value, messageId, user, thread }, defaultHandler) {
      pressed.push([actionId, value, messageId, user.name]);
      if (actionId === "explain") await defaultHandler(thread, { text: `Explain order ${value}` });
    },
  };
  const world = await open({ channels: { handlers } });
  world.model.script = { text: "It is late." };
  const { admin } = world;
  await admin.say("Show it");
  await world.idle();
  const card = (await admin.entries()).at(-1);
  expect(card.text.split("\n\n")).toEqual([
    "**Order \\*7\\***",
    LONG,
    "- **State**: late",
    "| Item |  |\n| --- | --- |\n| a\\|b | 2 |",
    "[Open](<https://shop.example/o%20(7)>)",
  ]);
  expect(card.controls.map(({ label }) => label)).toEqual(["Explain", "Refund", "Size"]);

  async function press(clientId, body, id = card.id) {
    await admin.call("POST", `${admin.general}/entries/${encodeURIComponent(id)}/actions`, { clientId, ...body });
    await world.idle();
  }
  for (let twice = 0; twice < 2; twice++) await press("a", { actionId: "explain", value: "7" });
  await press("b", { actionId: "size", value: "l" });
  for (const forged of [{ actionId: "explain", value: "8" }, { actionId: "refund" }, { actionId: "size" }]) {
    await expect(press("c", forged)).rejects.toThrow("no such button");
  }
  await expect(press("c", { actionId: "explain", value: "7" }, "other")).rejects.toThrow("no such button");

  expect(pressed).toEqual([
    ["explain", "7", card.id, "Admin"],
    ["size", "l", card.id, "Admin"],
  ]);
  expect((await admin.entries()).slice(1)).toMatchObject([{ id: card.id }, { kind: "reply", text: "It is late." }]);
});
