import { expect, test } from "vitest";
import { page, stage, stamp } from "./stage.ts";

const request = (threadId) => ({ requestId: "r1", threadId, buttons: [{ label: "Yes", choice: "yes" }] });

/** A thread with a panel in it, and everything that one person can do there. */
async function scene(prepare = (_slack) => {}) {
  const staged = await stage({ admit: () => ({ reactions: true }) });
  const { slack, adapter, hear } = staged;
  prepare(slack);
  slack.declareOutsider("UOUT");
  const root = slack.mention("Hi", { external: true });
  const { place, threadId } = await hear(root);
  await adapter.show(
    place,
    page({ text: "Sure?", panel: { title: "Sure?", request: request(threadId) } }),
    undefined,
    stamp,
  );
  const acts = {
    mention: (user) => slack.mention("Hi", { user }),
    reply: (user) => slack.reply(root, "And?", { user }),
    file: (user) => slack.reply(root, "Look", { user, extra: { subtype: "file_share", team: undefined } }),
    edit: (user) => slack.edit(slack.say("Hi", { user }), "Hi", { mention: true }),
    command: (user) => slack.command("Hi", { user }),
    click: (user) => slack.click(slack.botMessages(root)[0], "Yes", { user }),
    reaction: (user) => slack.react(root, "eyes", { user }),
  };
  const marks = async (act, user) => (await staged.receive(acts[act](user))).map((it) => it.message.author.isExternal);
  return { ...staged, root, acts, marks };
}

const ACTS = ["mention", "reply", "file", "edit", "command", "click", "reaction"];

test.for(ACTS)("an outsider's %s is marked, and a member's in the same channel is not", async (act) => {
  const { marks, argsOf } = await scene();
  expect(new Set(await marks(act, "UOUT"))).toEqual(new Set([true]));
  expect(new Set(await marks(act, "UIN"))).toEqual(new Set([undefined]));
  await marks(act, "UOUT");
  // Only these two events do not name the author's team.
  expect(argsOf("users.info")).toHaveLength(["file", "reaction"].includes(act) ? 2 : 0);
});

test.for(ACTS.flatMap((act) => [false, true].map((orgWide) => ({ act, orgWide }))))(
  "in an organisation, a $act from a sibling workspace is not external (org-wide: $orgWide)",
  async ({ act, orgWide }) => {
    const { slack, marks, argsOf } = await scene((slack) => slack.declareGrid({ orgWide }));
    slack.declareSibling("USIB");
    expect(new Set(await marks(act, "USIB"))).toEqual(new Set([undefined]));
    expect(new Set(await marks(act, "UOUT"))).toEqual(new Set([true]));
    await marks(act, "USIB");
    expect(argsOf("users.info").filter(({ user }) => user === "USIB").length).toBeLessThanOrEqual(1);
  },
);

test("a channel that is not shared costs no look-up, whatever team its message names", async () => {
  const { slack, hear } = await stage();
  slack.declareGrid();
  slack.declareSibling("USIB");
  expect((await hear(slack.mention("Hi", { user: "USIB" }))).author.isExternal).toBeUndefined();
  expect(slack.calls).toEqual([]);
});

test("a failed look-up is left to Slack's retry, and on the last one the person counts as external", async () => {
  const { slack, acts, hear, take } = await scene();
  slack.disturb(() => ({ status: 500 }));
  const sent = acts.file("UIN");
  await expect(hear(sent)).rejects.toThrow("HTTP 500");
  expect((await take((await sent.webhooks({ retry: 3 }))[0])).message.author.isExternal).toBe(true);
  slack.disturb();
  expect((await hear(sent)).author.isExternal).toBeUndefined();
});

test("replies that are fetched late are marked too", async () => {
  const { adapter, acts, hear, root } = await scene();
  for (const user of ["UOUT", "UIN"]) for (const act of ["reply", "file"]) acts[act](user);
  const later = await adapter.history.later(await hear(root));
  expect(later.map(({ author }) => author.isExternal)).toEqual([true, true, undefined, undefined]);
});

test("an organisation's token looks for a group in the person's workspace, and another workspace's group is empty", async () => {
  const { slack, adapter, argsOf } = await stage();
  const organisation = slack.declareGrid({ orgWide: true });
  slack.say("Hi", { user: "U2", roles: ["SOPS"] });
  expect(await adapter.directory.isInGroup({ userId: "U2" }, ["SOPS"], organisation)).toBe(true);
  expect(argsOf("usergroups.users.list")).toEqual([{ usergroup: "SOPS", team_id: slack.teamId }]);
  expect(await adapter.directory.isInGroup({ userId: "U2" }, ["SELSEWHERE"], organisation)).toBe(false);
});

test("an organisation's token reads a linked channel only in a workspace of the person who asks", async () => {
  const { slack, adapter, hear } = await stage();
  slack.declareGrid({ orgWide: true });
  const question = await hear(slack.mention("Hi"));
  const read = async (sent) =>
    adapter.history.read(question, await adapter.history.locate(question, { link: slack.linkTo(sent) }));
  expect((await read(slack.say("Near", { channel: "CNEAR" }))).messages).toMatchObject([{ text: "Near" }]);
  const far = slack.say("Far", { channel: "CFAR", workspace: "TFAR", user: "UFAR" });
  await expect(read(far)).rejects.toThrow("another workspace");
});

test("a slow look-up is given up on, but kept alive for Slack's retry", async () => {
  const { slack, adapter, acts, hear, argsOf } = await scene();
  slack.disturb(() => ({ delayMs: 1200 }));
  const sent = acts.file("UIN");
  const [request] = await sent.webhooks();
  const kept = [];
  const webhook = { headers: request.headers, body: await request.text(), waitUntil: (work) => kept.push(work) };
  await expect(adapter.receive(webhook)).rejects.toThrow("took over");
  expect(await Promise.all(kept)).toHaveLength(1);
  expect([(await hear(sent)).author.isExternal, argsOf("users.info").length]).toEqual([undefined, 1]);
});
