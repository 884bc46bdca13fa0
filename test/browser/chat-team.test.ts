import { expect } from "vitest";
import { messages, replies, say } from "./chat.ts";
import { test } from "./team.ts";
import { expectText } from "./web.ts";

test("over HTTPS behind a proxy, two people on two instances see each other's messages", async ({ team }) => {
  const { admin, member } = await team({ isSecure: true });
  const [hers, his] = [await admin.visit(), await member.visit()];
  expect(his.url()).toMatch(/^https:/);
  await say(his, "Is the build green?");
  await expectText(messages(hers), "Is the build green?");
  for (const page of [hers, his]) await expectText(replies(page), "fake model's answer");
});
