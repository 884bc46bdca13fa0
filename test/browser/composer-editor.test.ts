import { expect } from "vitest";
import { pausing } from "../support/world.ts";
import { compose } from "./composer.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, PHONE, test } from "./web.ts";

const agents = {
  helper: { instructions: "You are the generalist." },
  billing: { name: "Billing desk", description: "Invoices, refunds and plans", instructions: "You handle invoices." },
  builds: { name: "Build doctor", description: "Finds out why a pipeline failed", instructions: "You mend builds." },
};

test("typed Markdown is styled, and reaches the model exactly as it was typed", async ({ site }) => {
  const world = await site();
  const { page, box, type, expectSent, expectLines } = await compose(world);
  const text = [
    "# Two questions",
    "Is **snake_case_name** or __init__ used when a < b && c > d, with 2*3*4 &amp; <b>x</b>?",
    "",
    "See https://example.com/a_b_c?x=1&y=[2] and `C:\\temp\\*`  twice",
  ].join("\n");
  await type(text);
  await expectText(box.locator(".md-bold"), "snake_case_name");
  await expectAccessible(page, "composer-markdown");
  await page.keyboard.press("Enter");
  await expectSent([text]);
  await expectLines([""]);
  await world.idle();
  expect(world.lastPrompt()).toContain(text);
});

test("lists go on by themselves, shortcuts write signs, and undo does not bring a sent message back", async ({
  site,
}) => {
  const { page, type, expectSent, expectLines } = await compose(await site());
  await type("9. one\ntwo\n\nvery");
  await page.keyboard.press("Control+Shift+ArrowLeft");
  await expect.poll(() => page.evaluate(() => String(getSelection())), PATIENCE).toBe("very");
  for (const key of ["b", "i", "i"]) await page.keyboard.press(`Control+${key}`);
  await page.keyboard.press("Enter");
  await expectSent(["9. one\n10. two\n**very**"]);
  await page.keyboard.press("Control+z");
  await expectLines([""]);
});

test("a fence opens a highlighted code block, in which Enter breaks the line", async ({ site }) => {
  const { page, box, type, expectSent } = await compose(await site());
  await type("Why?\n");
  await page.keyboard.type('```ts\nif (a < b) {\n    return "x_y";\n}');
  await expectText(box.locator("pre .hljs-keyword"), "if\nreturn");
  await expectAccessible(page, "composer-code");
  await page.keyboard.type("\n```\nThanks\n");
  await page.keyboard.type("```\nls");
  await page.keyboard.press("Control+Enter");
  await expectSent(['Why?\n```ts\nif (a < b) {\n    return "x_y";\n}\n```\nThanks', "```\nls\n```"]);
});

test("pasted text keeps its whitespace, fences become blocks, and copying gives the Markdown back", async ({
  site,
}) => {
  const { page, box, type, transfer, expectSent } = await compose(await site());
  const code = "  def f(a_b):\n\tif a_b:\n\n\n\t\treturn  1";
  await transfer("paste", { "text/plain": code.replaceAll("\n", "\r\n"), "text/html": "<div>def f(a_b): if</div>" });
  await page.keyboard.press("Enter");
  await expectSent([code]);

  await type("Look: ");
  await transfer("paste", { "text/plain": code, "vscode-editor-data": '{"version":1,"mode":"python"}' });
  await transfer("paste", { "text/plain": "and\n```sh\nls  -l\n```" });
  await type("done");
  await expectCount(box.locator("pre"), 2);
  const markdown = `Look: \n\`\`\`python\n${code}\n\`\`\`\nand\n\`\`\`sh\nls  -l\n\`\`\`\ndone`;
  for (const key of ["a", "x", "v"]) await page.keyboard.press(`Control+${key}`);
  await page.keyboard.press("Enter");
  await expectSent([code, markdown]);
});

test("@ opens a picker, and the agent that is picked answers", async ({ site }) => {
  const world = await site({ bot: { agents } });
  const { page, root, box, type, expectLines, expectSent } = await compose(world);
  const options = root.getByRole("option");
  await type("me@b");
  await expectCount(options, 0);
  await type(" asks @");
  await expectCount(options, 3);
  await expectAccessible(page, "composer-picker");
  await type("b");
  await expectCount(options, 2);
  await page.keyboard.press("ArrowDown");
  const highlighted = root.getByRole("option", { selected: true });
  await expectText(highlighted, "Build doctor");
  expect(await box.getAttribute("aria-activedescendant")).toBe(await highlighted.getAttribute("id"));
  await page.keyboard.press("Enter");
  await expectLines(["me@b asks @builds "]);
  await expectCount(options, 0);
  await type("about @b");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await expectSent(["me@b asks @builds about @b"]);
  await world.idle();
  expect(world.lastPrompt()).toContain("You mend builds.");

  await type("@desk");
  await options.click();
  await type("hello");
  await expectLines(["@billing hello"]);
});

test("Enter does not send while an input method is composing", async ({ site }) => {
  const { page, expectSent } = await compose(await site());
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await devtools.send("Input.insertText", { text: "日本" });
  await page.keyboard.press("Enter");
  await expectSent(["日本"]);
});

test("on a phone Enter breaks the line, and the button sends", async ({ site }) => {
  const { page, root, button, expectSent } = await compose(await site({ bot: { agents } }), PHONE);
  await page.keyboard.type("one\ntwo @");
  await expectCount(root.getByRole("option"), 3);
  await expectAccessible(page, "composer-phone");
  await root.getByRole("option", { name: "Billing" }).tap();
  await button("Send").tap();
  await expectSent(["one\ntwo @billing"]);
});

test("Send is Stop while a reply runs and nothing is written", async ({ site }) => {
  const world = await site();
  world.model.script = pausing("A long answer that never gets to its end").script;
  const { page, type, button } = await compose(world);
  expect(await button("Send").isDisabled()).toBe(true);
  await type("Go");
  await page.keyboard.press("Enter");
  await button("Stop").waitFor();
  await page.getByText("A long answer").first().waitFor();
  await expectAccessible(page, "composer-stop");
  await type("x");
  await button("Send").waitFor();
  await page.keyboard.press("Backspace");
  await button("Stop").click();
  await button("Send").waitFor();
  expect(world.model.calls[0].open).toBe(false);
});

test("a pasted link keeps its address", async ({ site }) => {
  const { page, transfer, expectSent } = await compose(await site());
  const paste = (text, href) =>
    transfer("paste", { "text/plain": text, "text/html": `<b><a href="${href}">${text}</a></b>` });
  await paste("The plan ", "https://example.com/plan_(new)?a=1&amp;b=2");
  await paste("https://example.com/bare ", "https://example.com/bare");
  await paste("script", "javascript:void(0)");
  await page.keyboard.press("Enter");
  await expectSent(["[The plan](https://example.com/plan_%28new%29?a=1&b=2) https://example.com/bare script"]);
});
