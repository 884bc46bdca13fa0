import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import { BIRD_TABLE, docx, odp, ods, odt, pdf, photo, pptx, xlsx } from "../media/samples.ts";
import { png } from "../media/support.ts";
import { serveGateway } from "../support/gateway-server.ts";
import { signInAs, startProvider } from "../support/oidc.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { migratedRealStores } from "../support/stores.ts";
import { AS_APPROVER, openCards, STRANGER, calls as toolCalls } from "../support/tools.ts";
import { PLATFORMS, pausing, until, words } from "../support/world.ts";
import { ADMIN_TOKEN, eventsOf, joinWeb } from "../web/client.ts";
import type { HostUnderTest } from "./support/host.ts";

const RECOVERY_MS = 120_000;
/** Long enough for a second answer to show itself. */
const STILL_MS = 2500;
const WORDS_A_SECOND = 20;

/**
 * Answers "topic-N seconds-S" with S seconds' worth of words named after the topic.
 * Asked to go on with an answer, it goes on, as a real model does.
 */
function script({ body, prompt }) {
  const [, topic, seconds] = [...prompt.matchAll(/topic-(\d+) seconds-(\d+)/g)].at(-1);
  if (prompt.includes("refund please") && body.messages.at(-1).role !== "tool") {
    return toolCalls("mcp_refund_order", { order: topic });
  }
  const whole = answerTo(topic, seconds);
  const begun = body.messages.at(-2)?.content ?? "";
  const text = whole.startsWith(begun) ? whole.slice(begun.length) : whole;
  return { text, chunkChars: Math.ceil(whole.length / wordCount(seconds)), chunkMs: 1000 / WORDS_A_SECOND };
}

const wordCount = (seconds) => 5 + seconds * WORDS_A_SECOND;
const answerTo = (topic, seconds) => words(wordCount(seconds), `t${topic}w`);

/** The promise, checked in the same way on every host. */
export function conformance(host: HostUnderTest) {
  describe(`${host.name}: each message ends in exactly one whole answer`, () => {
    let [fakes, gateway, provider, deployment, ways] = [];
    const tabs = [];
    let topics = 0;

    beforeAll(async () => {
      await host.build();
      fakes = await serveFakes();
      fakes.model.script = script;
      gateway = await serveGateway(fakes.discord);
      provider = await startProvider({ colleague: { name: "Colleague", groups: ["staff"] } });
      const stores = await migratedRealStores();
      deployment = await host.deploy({
        ...stores,
        ...fakes.env,
        ...fakes.mcp.env,
        ...provider.env,
        WEB_OIDC_GROUPS: "staff",
        DISCORD_GATEWAY: "true",
        ADMIN_TOKEN,
      });
      expect((await fetch(`${deployment.urls[0]}/api/health`)).status).toBe(200);
      await until(() => fakes.discord.gateway.connections > 0, RECOVERY_MS);
      const [first, second] = deployment.urls.map((url) => (path, init) => fetch(url + path, init));
      const member = await joinWeb(first, "Member");
      ways = [member, member.via(second)];
    });

    afterEach(() => {
      for (const tab of tabs.splice(0)) tab.close();
    });

    afterAll(async () => {
      await deployment?.stop();
      await gateway?.close();
      fakes?.close();
      provider?.close();
    });

    test("a sign-in with OpenID Connect begins on one instance and ends on the other", async () => {
      const [first, finishAt] = deployment.urls.map((url) => (path, init) => fetch(url + path, init));
      const { url } = await ways[0].call("POST", "/api/web/sessions/links");
      provider.origins.push(new URL(url).origin);
      const { cookie } = await signInAs(provider, "colleague", first, { finishAt });
      expect(await (await first("/api/web/session", { headers: { cookie } })).json()).toMatchObject({
        user: { name: "Colleague" },
      });
    });

    /** Writes a question. Discord's messages reach the bot over its socket, and all else by webhook. */
    async function ask(name, write, seconds = 0) {
      const topic = ++topics;
      const sent = write(fakes[name], `topic-${topic} seconds-${seconds}`);
      const isOnSocket = name === "discord" && fakes.discord.messages().some(({ id }) => id === sent.id);
      if (!isOnSocket) expect(new Set(await fakes.send(deployment.urls[0], sent))).toEqual(new Set([200]));
      const pages = () =>
        fakes[name].botMessages(sent).filter(({ text }) => !/^t\d+w/.test(text) || text.includes(`t${topic}w`));
      return { sent, pages, calls: callsAbout(topic), expected: answerTo(topic, seconds) };
    }

    /** Writes in a web channel through one instance, while a tab follows it through the other. */
    async function askOnWeb(seconds = 0, { lead = "", files = [], channel = undefined } = {}) {
      const [member, elsewhere] = ways;
      const topic = ++topics;
      const channels = `${member.workspace}/channels`;
      const path = channel ?? `${channels}/${(await member.call("POST", channels, { name: `c${topic}` })).id}`;
      const fileIds = [];
      for (const { name, mimeType, data } of files) fileIds.push(await member.upload(name, mimeType, data, path));
      const tab = elsewhere.follow(path);
      tabs.push(tab);
      const send = (way) =>
        way.say(`${lead}topic-${topic} seconds-${seconds}`, { clientId: `m${topic}`, fileIds }, path);
      const { id } = await send(member);
      const pages = () =>
        tab
          .entries()
          .filter(({ answers }) => answers === id)
          .map((entry) => ({ ...entry, streaming: entry.status !== "completed" }));
      return { path, tab, send, fileIds, pages, calls: callsAbout(topic), expected: answerTo(topic, seconds) };
    }

    const callsAbout = (topic) => () => fakes.model.calls.filter(({ prompt }) => prompt.includes(`topic-${topic} `));
    const mention = (platform, text) => platform.mention(text);
    const shown = ({ pages }) =>
      pages()
        .map(({ text }) => text)
        .join(" ");
    const askEverywhere = (seconds) =>
      Promise.all([...PLATFORMS.map((name) => ask(name, mention, seconds)), askOnWeb(seconds)]);
    const midStream = (questions) =>
      until(() => questions.every((question) => shown(question).length > 100), RECOVERY_MS);

    async function expectWhole(...questions) {
      onTestFailed(() => console.error(deployment.logs().slice(-20_000)));
      const isWhole = (each) => shown(each) === each.expected && !each.pages().some((page) => page.streaming);
      await until(() => questions.every(isWhole), RECOVERY_MS).catch(() => {});
      await sleep(STILL_MS);
      expect(questions.map(shown)).toEqual(questions.map(({ expected }) => expected));
      expect(questions.flatMap(({ pages }) => pages().filter((page) => page.streaming))).toEqual([]);
    }

    test.for(["mention", "dm", "command"])("a %s", async (action) => {
      const questions = await Promise.all(
        PLATFORMS.map((name) => ask(name, (platform, text) => platform[action](text))),
      );
      await expectWhole(...questions);
      expect(questions.map(({ calls }) => calls().length)).toEqual([1, 1]);
    });

    test("an answer is rated, on Discord over the socket", async () => {
      const [onSlack, onDiscord] = await Promise.all(PLATFORMS.map((name) => ask(name, mention)));
      await expectWhole(onSlack, onDiscord);
      await fakes.send(deployment.urls[0], fakes.slack.rate(onSlack.pages()[0], "bad"));
      await until(() => fakes.slack.openForm());
      await fakes.send(deployment.urls[1], fakes.slack.submitForm("Too short"));
      fakes.discord.react(onDiscord.pages()[0], "👍");
      async function comments() {
        const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
        const { rows } = await (await fetch(`${deployment.urls[0]}/api/admin/console/ratings`, { headers })).json();
        return rows.map(({ comment }) => comment);
      }
      await expect.poll(comments, { timeout: 20_000 }).toEqual([null, "Too short"]);
    });

    test("a thread reply, which remembers the thread", async () => {
      const roots = await askEverywhere();
      await expectWhole(...roots);
      const reply = (name, index) => ask(name, (platform, text) => platform.reply(roots[index].sent, text));
      const replies = await Promise.all([...PLATFORMS.map(reply), askOnWeb(0, { channel: roots[2].path })]);
      await expectWhole(...roots, ...replies);
      for (const [index, { calls }] of replies.entries()) expect(calls()[0].prompt).toContain(roots[index].expected);
    });

    test("files: an image, a CSV in a code page, and the end of a 50 MB log", async () => {
      const csv = Buffer.from("w+7w7uQ7z/Du5ODm6A0KzO7x6uLgOzEwMA0K0eDt6vItz+Xy5fDh8/DjOzIwMA0K", "base64");
      const log = Buffer.concat([Buffer.alloc(50_000_000, "a line\n"), Buffer.from("the last line")]);
      const files = [
        { name: "a.png", mimeType: "image/png", data: png(100) },
        { name: "a.csv", mimeType: "text/csv", data: csv },
        { name: "a.log", mimeType: "text/plain", data: log },
      ];
      const withFiles = (platform, text) => platform.mention(text, { files });
      const questions = await Promise.all([...PLATFORMS.map((name) => ask(name, withFiles)), askOnWeb(0, { files })]);
      const note =
        "`a.log` is long, and only a part of it was read. Ask me to read all of it, or name the part that matters.";
      await expectWhole(...questions.map((each) => ({ ...each, expected: `${each.expected}\n\n${note}` })));
      for (const { calls } of questions) {
        const request = JSON.stringify(calls().at(-1).body);
        for (const text of ["data:image/png", "Москва", "the last line"]) expect(request).toContain(text);
      }
      const { path, fileIds } = questions[2];
      const download = await ways[1].fetch("GET", `${path}/files/${fileIds[2]}`);
      expect(log.equals(Buffer.from(await download.arrayBuffer()))).toBe(true);
    });

    test("files: Word, Excel, PowerPoint, OpenDocument, a PDF that is too large to show, and a phone's photo", async () => {
      const made = { docx: docx(), xlsx: xlsx(), pptx: pptx(), odt: odt(), ods: ods(), odp: odp(), jpg: photo() };
      const files = [
        { name: "a.pdf", mimeType: "application/pdf", data: Buffer.concat([pdf("Ship on Friday")], 9_000_000) },
      ];
      for (const [type, data] of Object.entries(made))
        files.push({ name: `a.${type}`, mimeType: "application/octet-stream", data: await data });
      const question = await askOnWeb(0, { files });
      await until(() => shown(question).includes("was read as text only"), RECOVERY_MS);
      expect(shown(question)).not.toContain("not read");
      const { prompt, body } = question.calls().at(-1);
      expect(prompt.split(BIRD_TABLE)).toHaveLength(5);
      for (const text of ["Ship on Friday", "3,2024-03-01,2024-03-01 18:00:00", "## Sheet: Sales"])
        expect(prompt).toContain(text);
      expect(JSON.stringify(body)).toContain("data:image/jpeg");
    });

    test("redelivery to two instances", async () => {
      const questions = await askEverywhere(2);
      const again = ({ sent }) =>
        deployment.urls.flatMap((url) => [0, 1].map((retry) => fakes.send(url, sent, { retry })));
      expect(new Set((await Promise.all(questions.slice(0, 2).flatMap(again))).flat())).toEqual(new Set([200]));
      await Promise.all(ways.map(questions[2].send));
      await expectWhole(...questions);
      expect(questions.map(({ calls }) => calls().length)).toEqual([1, 1, 1]);
      expect(questions[2].tab.events.some(({ type }) => type === "live")).toBe(true);
    });

    test("a turn that is longer than the host's limit", async () => {
      await expectWhole(...(await askEverywhere(Math.ceil((host.limitMs * 1.3) / 1000))));
    });

    test("a kill in mid-stream", async () => {
      const questions = await askEverywhere(6);
      await midStream(questions);
      await deployment.kill();
      await expectWhole(...questions);
      expect(questions[0].calls().length).toBeGreaterThan(1);
    });

    test("a deploy in mid-stream", async () => {
      const questions = await askEverywhere(6);
      await midStream(questions);
      await deployment.redeploy();
      await expectWhole(...questions);
    });

    test("an MCP tool that is approved after a deploy, with a double click, runs once", async () => {
      const questions = await Promise.all(
        PLATFORMS.map((name) => ask(name, (platform, text) => platform.mention(`refund please ${text}`))),
      );
      const onWeb = await askOnWeb(0, { lead: "refund please " });
      const request = () => onWeb.tab.reply()?.parts.find(({ type }) => type === "confirmation");
      const cardOf = (name, index) => openCards(fakes[name], questions[index].sent)[0];
      onTestFailed(() => console.error(deployment.logs().slice(-20_000)));
      await until(() => PLATFORMS.every(cardOf) && onWeb.tab.reply()?.status === "waiting_for_user", RECOVERY_MS);
      await deployment.redeploy();
      expect(fakes.mcp.calls).toEqual([]);

      const clicks = PLATFORMS.flatMap((name, index) =>
        deployment.urls.map((url) => [url, fakes[name].click(cardOf(name, index), "Approve", AS_APPROVER[name])]),
      );
      await Promise.all(clicks.map(([url, click]) => fakes.send(url, click)));
      const approve = (way, index) =>
        way.call("POST", `${onWeb.path}/requests/${request().requestId}`, { clientId: `a${index}`, approve: true });
      await Promise.all(ways.map(approve));
      const answers = () =>
        [...questions, onWeb].map((question) => shown(question).split(question.expected).length - 1);
      await until(() => answers().every(Boolean), RECOVERY_MS);
      await sleep(STILL_MS);
      expect([answers(), fakes.mcp.calls.length, PLATFORMS.filter(cardOf)]).toEqual([[1, 1, 1], 3, []]);
    });

    test("a correction overtakes a call, and its sign comes and goes", async () => {
      const { script: held, go } = pausing("", 0);
      fakes.model.script = (call) =>
        call.prompt.includes("Never mind")
          ? script(call)
          : { ...held, ...toolCalls("mcp_refund_order", { order: "1" }) };
      onTestFinished(() => void Object.assign(fakes.model, { script }));
      const write = (lead) =>
        Promise.all(
          PLATFORMS.map((name) => ask(name, (on, text) => on.dm(`${lead} ${text}`, { user: STRANGER[name] }))),
        );
      const questions = await write("Refund it");
      await until(() => questions.every(({ calls }) => calls().length), RECOVERY_MS);
      const corrections = await write("Never mind");
      const signs = () =>
        PLATFORMS.map((name, index) => {
          const { sent } = corrections[index];
          return fakes[name].messages(sent).find(({ id }) => id === sent.id).reactions.length;
        }).join();
      await until(() => signs() === "1,1", RECOVERY_MS);
      go();
      const answers = () => corrections.map((each) => shown(each).split(each.expected).length - 1).join();
      await until(() => answers() === "1,1" && signs() === "0,0", RECOVERY_MS);
      expect(PLATFORMS.flatMap((name, index) => openCards(fakes[name], questions[index].sent))).toEqual([]);
      expect(corrections.map(({ calls }) => calls().length)).toEqual([1, 1]);
    });

    test("POST /api/chat, as JSON and as a stream", async () => {
      const [asJson, asStream] = [++topics, ++topics];
      const { reply } = await ways[0].call("POST", "/api/chat", { message: `topic-${asJson} seconds-0` });
      expect(reply.text).toBe(answerTo(asJson, 0));
      const response = await ways[1].fetch("POST", "/api/chat", {
        message: `topic-${asStream} seconds-1`,
        stream: true,
      });
      const deltas = (await Array.fromAsync(eventsOf(response))).flatMap(({ delta }) => delta ?? []);
      expect([deltas.join(""), deltas.length > 3]).toEqual([answerTo(asStream, 1), true]);
    });

    test("the root leads to the chat", async () => {
      const { status, headers } = await ways[0].fetch("GET", "/", undefined, { redirect: "manual" });
      expect([status, headers.get("location")]).toEqual([302, "/chat"]);
    });

    test.for(["/chat", "/chat/panel", "/console"])("the page %s, with its files", async (path) => {
      const html = await (await ways[0].fetch("GET", path)).text();
      const files = html.match(/\/threadline\/[\w.]+/g).map((file) => ways[0].fetch("HEAD", file));
      expect((await Promise.all(files)).map(({ status }) => status)).toEqual([200, 200, 200]);
    });

    test("a stop that reaches another instance", async () => {
      const question = await ask("slack", mention, 60);
      await midStream([question]);
      await fakes.send(deployment.urls[1], fakes.slack.reply(question.sent, "stop"));
      await until(() => shown(question).endsWith("_Stopped._"), RECOVERY_MS);
      expect(shown(question).length).toBeLessThan(question.expected.length / 2);
    });

    test.for([
      ["can", () => {}],
      ["cannot", () => fakes.discord.gateway.forgetSessions()],
    ])("a Discord mention while the socket is down, when its session %s be resumed", async ([, meanwhile]) => {
      const socket = fakes.discord.gateway;
      await until(() => socket.connections > 0, RECOVERY_MS);
      socket.setDown(true);
      socket.drop();
      meanwhile();
      const question = await ask("discord", mention);
      await sleep(STILL_MS);
      expect(shown(question)).toBe("");
      socket.setDown(false);
      await expectWhole(question);
    });
  });
}
