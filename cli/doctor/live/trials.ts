import type { CardElement } from "chat";
import type { Needs } from "../../../lib/contract/adapter.ts";
import type { Panel, Progress, Shown } from "../../../lib/contract/page.ts";
import { Paginator } from "../../../lib/reply/paginate.ts";
import { PLATFORM_CALL_MS } from "../../../lib/support/platform-client.ts";
import { isSameText } from "../../../lib/support/same-text.ts";
import { eventually, expect, type Probe, patiently } from "./probe.ts";

export interface Trial {
  name: string;
  /** What people meet if it fails. */
  otherwise: string;
  /** The bot asks for the permission only where its configuration needs it. */
  needs?: keyof Needs;
  /** Returns what was seen to work. */
  run(probe: Probe): Promise<string>;
}

async function expectText(probe: Probe, shown: Shown, sent: string): Promise<void> {
  const { text } = await probe.readBack(shown);
  expect(isSameText(text, sent), `It reads back as other words: ${text.length} characters, of ${sent.length} sent.`);
}

const styleOf = ({ adapter, place }: Probe, streaming: boolean) => adapter.style(place, { plain: false, streaming });

const taskThatIs = (status: "in_progress" | "complete"): Progress => ({
  layout: "grouped",
  tasks: [{ id: "trial", title: "Streaming", status }],
});

const PANEL: Panel = { title: "A trial card", text: "Nothing to decide", code: '{ "a": 1 }' };

const CARD: CardElement = {
  type: "card",
  title: "A custom trial card",
  children: [
    {
      type: "actions",
      children: [{ type: "select", id: "trial", label: "Size", options: [{ label: "Small", value: "s" }] }],
    },
  ],
};

export const TRIALS: Trial[] = [
  {
    name: "edit",
    otherwise: "Answers cannot be corrected or resumed.",
    async run(probe) {
      const text = styleOf(probe, false).format("**Edited**, with `code`, é and 東京.", false);
      await expectText(probe, await probe.show({ text }, await probe.show({ text: "To be edited." })), text);
      return "An edit replaces the text.";
    },
  },
  {
    name: "find",
    otherwise: "After a crash or a lost response, a message may be posted twice.",
    async run(probe) {
      const { id } = await probe.show({ text: "To be found." });
      const found = await eventually(async () => (await probe.find()).find((each) => each.id === id));
      expect(found, "A message is not recognised by its mark: the platform has dropped that.");
      return "A message is recognised without its id.";
    },
  },
  {
    name: "stream",
    otherwise: "Answers appear later, or grow by edits.",
    async run(probe) {
      const isNative = styleOf(probe, true).grows === "stream";
      const first = {
        text: "One",
        plain: false,
        final: false,
        progress: isNative ? taskThatIs("in_progress") : undefined,
      };
      let shown = await probe.show(first);
      const isFound = (await probe.find({ lost: [first] })).some(({ id }) => id === shown.id);
      shown = await probe.show({ ...first, text: "One two" }, shown);
      shown = await probe.show({ text: "One two three", progress: first.progress && taskThatIs("complete") }, shown);
      expect(isFound, "A message that is still being written is not recognised without its id.");
      expect((await probe.readBack(shown)).text.includes("One two three"), "The streamed words do not read back.");
      return isNative ? "A native stream takes text and tasks, and ends." : "A message grows by edits.";
    },
  },
  {
    name: "long text",
    otherwise: "Long answers lose their formatting.",
    async run(probe) {
      // Limits that are stated in characters may be in bytes.
      const style = styleOf(probe, true);
      const [page] = new Paginator(style).pages("長い文章です。".repeat(style.maxSize), false);
      const text = page?.text ?? "";
      const begun = await probe.show({ text: text.slice(0, 7), final: false });
      await expectText(probe, await probe.show({ text }, begun), text);
      return `A full page of ${text.length} Japanese characters is shown whole.`;
    },
  },
  {
    name: "card",
    otherwise: "Approvals and questions are withdrawn, and cards are shown as text.",
    async run(probe) {
      const buttons = [{ label: "Do not press", choice: "no" }];
      const request = { requestId: "trial", threadId: probe.question.threadId, buttons };
      const asking = await probe.show({ text: "A card", plain: true, panel: { ...PANEL, request } });
      const settled = await probe.show({ text: "Settled", plain: true, panel: { ...PANEL, note: "Settled" } }, asking);
      const said = JSON.stringify(await probe.readBack(settled));
      expect(said.includes("Settled") && !said.includes("Do not press"), "An edit leaves the card's buttons up.");
      await probe.show({ text: "A custom card", plain: true, card: CARD });
      return "Cards with buttons and a select are shown, and an edit takes the buttons down.";
    },
  },
  {
    name: "upload",
    otherwise: "Files are not sent, or not read.",
    needs: "uploads",
    async run(probe) {
      const [name, words] = ["threadline-trial.txt", "A trial file, with é and 東京."];
      const { id } = await probe.upload({ name, mimeType: "text/plain", data: new TextEncoder().encode(words) });
      const found = await eventually(async () => (await probe.find()).find((each) => each.id === id));
      expect(found, "The file's message is not recognised by its mark.");
      const message = (await probe.read()).findLast(({ attachments }) => attachments[0]?.name === name);
      const [file] = message?.attachments ?? [];
      expect(message && file, "The file is not listed with its message.");
      const signal = AbortSignal.timeout(PLATFORM_CALL_MS);
      const response = await probe.adapter.files?.download?.(probe.question, file, message.id, signal);
      expect((await response?.text()) === words, "The file comes back with other bytes.");
      return "A file is uploaded, recognised and downloaded.";
    },
  },
  {
    name: "react",
    otherwise: "Reactions fail.",
    needs: "reacts",
    async run(probe) {
      const { id } = await probe.show({ text: "To be reacted to." });
      for (const isAdded of [true, false])
        await patiently(async () => probe.adapter.actions?.react?.(probe.question, id, "eyes", isAdded));
      return "A reaction is added and removed.";
    },
  },
];
