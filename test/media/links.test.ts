import dns from "node:dns";
import net from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { isPublicAddress } from "../../lib/files/address.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { png, serveLocally, stage } from "./support.ts";

const typed = (type) => new Response(png(), { headers: { "content-type": type } });
const redirect = (location) => new Response(null, { status: 302, headers: { location } });

/** No request leaves the process: `respond` stands in for the web. */
async function follow(inlineLinks, text, respond = () => typed("image/png")) {
  const requests = [];
  async function fetch(url, init) {
    requests.push(`${init.method} ${url}`);
    expect([init.headers, init.redirect, init.isPublicOnly]).toEqual([undefined, "manual", true]);
    return respond(url, init);
  }
  const { prepare, logged } = await stage({ inlineLinks, fetch });
  return { ...(await prepare([], { text })), requests, logged, prepare };
}

test("a link on a listed domain is asked for its type and then read, once", async () => {
  const url = "https://cdn.example.com/a_(1).png?key=abc";
  const text = `See [this](${url}), or <${url}|that>, or ${url}.`;
  const { attachments, files, requests, prepare } = await follow(["Example.com"], text);
  expect(requests).toEqual([`HEAD ${url}`, `GET ${url}`]);
  expect(attachments).toMatchObject([{ isLink: true, name: "a_(1).png", url, reading: { kind: "inline" } }]);
  expect(files).toMatchObject([{ mediaType: "image/png", data: { type: "data" } }]);
  expect((await prepare(attachments, { text })).attachments).toHaveLength(1);
});

test("a web page stays a link, as does every link by default", async () => {
  const url = "https://example.com/a";
  expect(await follow(["example.com"], url, () => typed("text/html"))).toMatchObject({
    attachments: [],
    requests: [`HEAD ${url}`],
  });
  expect(await follow(undefined, url)).toMatchObject({ attachments: [], requests: [] });
});

test("a forced type needs no request and no place in inlineMedia", async () => {
  const url = "https://www.example.com/watch?v=1";
  const { files, requests } = await follow([{ match: "example.com", mimeType: "video/*" }], url);
  expect([files, requests]).toEqual([[{ data: { type: "url", url: new URL(url) }, mediaType: "video/*" }], []]);
});

test.for([
  "badexample.com",
  "example.com.other.test",
  "example.com@other.test",
  "other.test/example.com",
  "me:pw@example.com",
  "exаmple.com",
])("%s does not match example.com", async (host) =>
  expect((await follow(["example.com"], `https://${host}/a.png`)).requests).toEqual([]),
);

test.for([
  "127.0.0.1",
  "2130706433",
  "0x7f.1",
  "0177.0.0.1",
  "0",
  "10.1.2.3",
  "169.254.1.1",
  "[::1]",
  "[::ffff:127.0.0.1]",
  "localhost.",
  "a.localhost",
  "db.internal",
  "intranet",
])("%s is not fetched, directly or after a redirect", async (host) => {
  const url = `http://${host}/a.png`;
  expect(await follow(["*"], url)).toMatchObject({ attachments: [], requests: [] });
  expect((await follow([{ match: "*", mimeType: "image/png" }], url)).files).toEqual([]);
  const respond = (_, { method }) => (method === "HEAD" ? typed("image/png") : redirect(url));
  const { attachments, requests } = await follow(["*"], "https://example.com/a", respond);
  expect([attachments[0].reading.why, requests.length]).toEqual(["its address is not public", 2]);
});

test("redirects end, and the log has the host alone", async () => {
  const { requests, logged } = await follow(["*"], "https://example.com/a?key=abc", () => redirect("/b"));
  expect(requests).toHaveLength(4);
  expect(logged).toMatchObject([{ host: "example.com", problem: "it redirects too often" }]);
  expect(JSON.stringify(logged)).not.toContain("abc");
});

test("ranges end where they should", () => {
  const special = [
    "172.16.0.0",
    "172.31.255.255",
    "100.64.0.1",
    "192.168.0.1",
    "198.19.0.1",
    "224.0.0.1",
    "::",
    "fe80::1",
    "fd00::1",
    "ff02::1",
    "64:ff9b::a00:1",
    "2002:a00:1::",
    "2001::1",
    "::ffff:10.0.0.1",
  ];
  const ordinary = ["172.15.255.255", "172.32.0.0", "100.128.0.1", "223.255.255.1", "2001:200::1", "2a00::1"];
  expect([...special, ...ordinary].filter(isPublicAddress)).toEqual(ordinary);
});

test("on Node a name that resolves to loopback is not connected to, even where a socket is open", async () => {
  const handle = vi.fn((_, response) => response.end());
  const local = await serveLocally(handle);
  await (await nodeFetch(local)).text();
  await expect(nodeFetch(local, { isPublicOnly: true })).rejects.toThrow("its address is not public");

  const lookup = vi
    .spyOn(dns, "lookup")
    .mockImplementation((_, { all }, done) => done(null, all ? [{ address: "127.0.0.1", family: 4 }] : "127.0.0.1", 4));
  onTestFinished(() => lookup.mockRestore());
  // The suite's own guard refuses any other name before the look-up, so the socket is handed the one that it allows.
  const connect = net.connect;
  const rename = vi
    .spyOn(net, "connect")
    .mockImplementation((options) => connect({ ...options, host: "localhost", port: new URL(local).port }));
  onTestFinished(() => rename.mockRestore());
  const { prepare, logged } = await stage({ inlineLinks: ["files.test"], fetch: nodeFetch });
  await prepare([], { text: "http://files.test/a.png" });
  expect(logged).toMatchObject([{ problem: "its address is not public" }]);
  expect([lookup.mock.calls.length, handle.mock.calls.length]).toEqual([1, 1]);
});

test("a pattern that is no domain stops the start", async () => {
  await expect(stage({ inlineLinks: ["https://example.com"] })).rejects.toThrow("inlineLinks takes domains");
});
