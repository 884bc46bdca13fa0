import { createServer } from "node:http";
import net from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { exchange } from "../../lib/support/exchange.ts";
import { listenOnLoopback } from "../support/serve-fakes.ts";
import { run } from "../support/server-process.ts";

function serve(handle) {
  const server = createServer(handle);
  onTestFinished(() => server.close().closeAllConnections());
  return listenOnLoopback(server);
}

const echo = (request, response) => {
  if (request.url === "/old") return response.writeHead(308, { location: "/new" }).end();
  request.pipe(
    response.writeHead(429, { "Retry-After": "3", "x-path": request.url, "x-seen": request.headers["x-sent"] }),
  );
};

test.for(["/new", "/old"])("%s gives what the global fetch gives", async (path) => {
  const url = await serve(echo);
  const read = async (fetch) => {
    const response = await fetch(url + path, {
      method: "POST",
      body: '"żółw 😀"',
      headers: new Headers({ "x-sent": "1" }),
    });
    const { status, ok, headers } = response;
    return [
      status,
      ok,
      headers.get("Retry-After"),
      headers.get("x-path"),
      Object.fromEntries(headers)["x-seen"],
      await response.json(),
    ];
  };
  expect(await read(nodeFetch)).toEqual([429, false, "3", "/new", "1", "żółw 😀"]);
  expect(await read(nodeFetch)).toEqual(await read(fetch));
});

test("a body that is cut off is an error, never a shorter text", async () => {
  const url = await serve((_, response) => response.write("half", () => response.destroy()));
  await expect((await nodeFetch(url)).text()).rejects.toThrow();
  await expect(Array.fromAsync((await nodeFetch(url)).body)).rejects.toThrow();
});

test("an abort or a cancel closes the connection", async () => {
  let closed = 0;
  const url = await serve((request, response) => {
    response.on("close", () => closed++);
    if (request.url === "/stream") response.write("more");
  });
  await expect(nodeFetch(url, { signal: AbortSignal.timeout(200) })).rejects.toMatchObject({ name: "TimeoutError" });
  const reading = (await nodeFetch(`${url}/stream`, { signal: AbortSignal.timeout(500) })).text();
  await expect(reading).rejects.toMatchObject({ name: "TimeoutError" });
  await (await nodeFetch(`${url}/stream`)).body.cancel();
  await expect.poll(() => closed).toBe(3);
});

test("it is a whole fetch, which takes a Request or a form, follows any redirect and gives a Response", async () => {
  const url = await serve((request, response) => {
    if (request.url === "/moved") return response.writeHead(302, { location: "/here" }).end();
    request.pipe(response.writeHead(200, { "content-type": request.headers["content-type"] ?? "text/plain" }));
  });
  const moved = await nodeFetch(`${url}/moved`);
  expect(moved).toBeInstanceOf(Response);
  expect([moved.status, moved.url]).toEqual([200, `${url}/here`]);
  const bytes = await nodeFetch(new Request(url, { method: "POST", body: Uint8Array.of(0, 255) }));
  expect(new Uint8Array(await bytes.clone().arrayBuffer())).toEqual(Uint8Array.of(0, 255));
  const body = new FormData();
  body.set("name", "value");
  expect((await (await nodeFetch(url, { method: "POST", body })).formData()).get("name")).toBe("value");
});

test("a connection outlasts Node's four idle seconds", async () => {
  const ports = new Set();
  const url = await serve((request, response) => {
    ports.add(request.socket.remotePort);
    // Without a `keep-alive` header, as behind most load balancers.
    response.writeHead(200, { connection: "keep-alive" }).end();
  });
  await (await nodeFetch(url)).text();
  await sleep(5000);
  await exchange(nodeFetch, url, {}, 5000);
  expect(ports.size).toBe(1);
});

test("with NODE_USE_ENV_PROXY, requests go through the proxy and no link is fetched", async () => {
  const url = await serve((_, response) => response.end("page"));
  let tunnels = 0;
  const proxy = createServer().on("connect", (_, socket) => {
    tunnels++;
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket
      .on("error", () => {})
      .pipe(net.connect(new URL(url).port, "127.0.0.1"))
      .pipe(socket);
  });
  onTestFinished(() => proxy.close());
  // Node has set up its proxy before the program starts.
  const program = `
    import { nodeFetch } from "./lib/hosts/node/fetch.ts";
    import { exchange } from "./lib/support/exchange.ts";
    const init = { headers: { connection: "close" } };
    console.log(await (await nodeFetch("${url}", init)).text(), (await exchange(nodeFetch, "${url}", init, 9000)).text);
    await nodeFetch("${url}", { isPublicOnly: true }).catch((error) => console.log(error.message));`;
  const env = { NODE_USE_ENV_PROXY: "1", HTTP_PROXY: await listenOnLoopback(proxy) };
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", program], { env });
  expect([stdout, tunnels]).toEqual(["page page\nits address cannot be checked from here\n", 2]);
});

test.for([false, true])(
  "a request that states its length is sent, by us and by a tool (bundled: %s)",
  async (bundle) => {
    const url = await serve((request, response) => response.end(request.headers["content-length"]));
    const contents = `
    import { nodeFetch } from "./lib/hosts/node/fetch.ts";
    const init = { method: "POST", headers: { "Content-Length": "2", connection: "close" }, body: "ab" };
    for (const send of [fetch, nodeFetch]) console.log(await (await send("${url}", init)).text());`;
    const stdin = { contents, resolveDir: "." };
    const banner = { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' };
    const options = { stdin, bundle, platform: "node", format: "esm", write: false };
    const [{ text: program }] = (await build({ ...options, banner })).outputFiles;
    const running = run(process.execPath, ["--input-type=module"]);
    running.child.stdin.end(program);
    expect((await running).stdout).toBe("2\n2\n");
  },
);

const plainFetch = (input, init) => fetch(input, init);

test.for([200, 429, 301, 302, 303, 307, 308])(
  "an exchange that meets a %i ends as it does over fetch",
  async (code) => {
    const describeRequest = async (request, response) => {
      const { method, url, headers } = request;
      const seen = JSON.stringify([method, url, headers.authorization, await text(request)]);
      response.writeEarlyHints({ link: "</a.css>; rel=preload" });
      response.writeHead(code === 429 ? 429 : 200, { "x-twice": ["a", "b"], "x-latin": "\xff\xe9" });
      response.end(Buffer.from(`\ufeff${seen}`));
    };
    const elsewhere = await serve(describeRequest);
    const url = await serve((request, response) =>
      [200, 429].includes(code)
        ? describeRequest(request, response)
        : response.writeHead(code, { location: `${elsewhere}/next` }).end("Moved"),
    );
    const init = { method: "POST", headers: { authorization: "Bearer secret" }, body: "żółw 😀".repeat(20_000) };
    const read = ({ status, headers, text }) => [status, headers.get("X-Twice"), headers.get("x-latin"), text];
    const quick = await nodeFetch.exchange(`${url}/first?a=1`, init, 5000);
    expect(read(quick)).toEqual(read(await exchange(plainFetch, `${url}/first?a=1`, init, 5000)));
  },
);

test("an exchange leaves forms, Headers and other options to fetch", async () => {
  const url = await serve(echo);
  const headers = { "x-sent": "1" };
  const form = await exchange(nodeFetch, url, { method: "POST", headers, body: new URLSearchParams("a=1") }, 5000);
  expect(form.text).toBe("a=1");
  expect((await exchange(nodeFetch, url, { headers: new Headers(headers) }, 5000)).headers.get("x-seen")).toBe("1");
  expect((await exchange(nodeFetch, `${url}/old`, { redirect: "manual" }, 5000)).status).toBe(308);
});

test("an exchange fails on a body that is cut off, and hangs up on one that is late", async () => {
  let isClosed = false;
  const url = await serve((request, response) => {
    if (request.url === "/cut") return response.write("half", () => response.destroy());
    response.on("close", () => (isClosed = true)).write("half");
  });
  await expect(exchange(nodeFetch, `${url}/cut`, {}, 5000)).rejects.toThrow("fetch failed");
  await expect(exchange(nodeFetch, url, {}, 500)).rejects.toMatchObject({ name: "TimeoutError" });
  await expect.poll(() => isClosed).toBe(true);
});

test("an exchange that runs out of time while it connects is never sent", async () => {
  const paths = [];
  const url = await serve((request, response) => response.end(String(paths.push(request.url))));
  const connect = net.connect;
  const lookup = (_name, _options, done) => setTimeout(done, 300, null, [{ address: "127.0.0.1", family: 4 }]);
  const slow = vi
    .spyOn(net, "connect")
    .mockImplementation((options) => connect({ ...options, host: "localhost", lookup }));
  onTestFinished(() => slow.mockRestore());
  await expect(exchange(nodeFetch, `${url}/late`, {}, 50)).rejects.toMatchObject({ name: "TimeoutError" });
  await exchange(nodeFetch, `${url}/next`, {}, 5000);
  expect(paths).toEqual(["/next"]);
});
