import { expect, test } from "vitest";
import { stage } from "./stage.ts";

const notes = { name: "my notes.txt", mimeType: "text/plain", data: "Hello" };
const HOSTED = "https://files.slack.com/files-pri/T1-F1/a.txt";
const needsScope = { name: "FileUnavailable", fix: expect.stringContaining("files:read") };
const redirect = (location) => new Response(null, { status: 302, headers: { location } });

/** No request leaves the process: `answer` plays every host, or leaves the request to the fake. */
async function shared(file = notes, answer = (_url) => undefined) {
  const requests = [];
  const { slack, adapter, hear } = await stage({
    intercept(request) {
      requests.push([new URL(request.url).host, request.headers.has("authorization")]);
      return answer(request.url);
    },
  });
  const sent = slack.dm("See", { files: [file] });
  const message = await hear(sent);
  const [attachment] = message.attachments;
  const read = async (changes = {}) =>
    (
      await adapter.files.download(message, { ...attachment, ...changes }, message.id, new AbortController().signal)
    ).text();
  return { slack, sent, attachment, requests, read };
}

test("downloads a file, and looks up one that came as an id alone", async () => {
  const { slack, attachment, read } = await shared({ ...notes, isVoice: true });
  expect(attachment).toMatchObject({ id: expect.stringMatching(/^F/), name: "my notes.txt", size: 5, isVoice: true });
  expect([await read(), await read({ url: undefined })]).toEqual(["Hello", "Hello"]);
  expect(slack.calls.map(({ name }) => name)).toEqual(["url_private", "files.info", "url_private"]);
});

test("the token does not follow a redirect to Slack's other hosts", async () => {
  const answer = (url) => (url === HOSTED ? redirect("https://a.slack-edge.com/a") : new Response("Moved"));
  const { read, requests } = await shared(notes, answer);
  expect(await read({ url: HOSTED })).toBe("Moved");
  expect(requests).toEqual([
    ["files.slack.com", true],
    ["a.slack-edge.com", false],
  ]);
});

test.for(["https://files.slack.com.example/a", "http://files.slack.com/a", "http://127.0.0.1:2/a", "data:,a"])(
  "%s is not asked, directly or after a redirect",
  async (url) => {
    const { read, requests } = await shared(notes, () => redirect(url));
    for (const first of [url, HOSTED]) await expect(read({ url: first })).rejects.toThrow("may not open");
    expect(requests).toEqual([["files.slack.com", true]]);
  },
);

test("a loop of redirects ends", async () => {
  const { read, requests } = await shared(notes, () => redirect("/again"));
  await expect(read()).rejects.toThrow("redirects too many times");
  expect(requests).toHaveLength(6);
});

test.for([notes, { ...notes, name: "a.html", mimeType: "text/html" }])(
  "a sign-in page for $name names the scope",
  async (file) => {
    const { slack, read } = await shared(file);
    expect(await read()).toBe("Hello");
    slack.disturb(() => ({ error: "missing_scope" }));
    await expect(read()).rejects.toMatchObject(needsScope);
    await expect(read({ url: undefined })).rejects.toMatchObject(needsScope);
  },
);

test("a redirect to the sign-in page names the scope", async () => {
  const { read } = await shared(notes, () => redirect("https://workspace.slack.com/?redir=%2Ffiles-pri"));
  await expect(read()).rejects.toMatchObject(needsScope);
});

test("an HTML file that is served as a page is read", async () => {
  const asPage = (url) =>
    url.includes("/files/") ? new Response("<p>", { headers: { "content-type": "text/html" } }) : undefined;
  const { read } = await shared({ ...notes, mimeType: "text/html" }, asPage);
  expect(await read()).toBe("<p>");
});

test("external, deleted and hidden files have their own reasons, and an outage has none", async () => {
  const { slack, sent, read, requests } = await shared();
  await expect(read({ isExternal: true })).rejects.toThrow("it is kept outside Slack");
  expect(requests).toEqual([]);
  slack.remove(sent);
  for (const changes of [{}, { url: undefined }]) await expect(read(changes)).rejects.toThrow("it was deleted");
  slack.disturb(() => ({ status: 503 }));
  await expect(read()).rejects.toMatchObject({ trouble: { kind: "uncertain" } });
  const hidden = await shared(notes, () => Response.json({ ok: true, file: { mode: "hidden_by_limit" } }));
  await expect(hidden.read({ url: undefined })).rejects.toThrow("plan hides it");
});
