import { randomBytes } from "node:crypto";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ConfigError } from "../../lib/contract/errors.ts";
import { blobStore } from "../../lib/store/files/blob.ts";
import { folderStore } from "../../lib/store/files/folder.ts";
import { r2Store } from "../../lib/store/files/r2.ts";
import { startFakeBlob } from "../../testing/blob.ts";
import { scratchFolder } from "../support/server-process.ts";

const bytesOf = (text) => new TextEncoder().encode(text);
const read = async (store, key) => {
  const stream = await store.get(key);
  return stream && Buffer.concat(await Array.fromAsync(stream));
};
const readText = async (store, key) => (await read(store, key))?.toString();

function connectedTo(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return blobStore(env);
}

const blobWith = (variables) => async () => {
  const fake = await startFakeBlob();
  return { store: connectedTo(fake[variables]), stop: () => [fake.stop(), vi.unstubAllEnvs()] };
};

const STORES = {
  async "a folder"() {
    const folder = await scratchFolder();
    return { store: folderStore(join(folder, "files")), stop: () => rm(folder, { recursive: true }) };
  },
  async R2() {
    const worker = {
      modules: true,
      script: "export default {}",
      compatibilityDate: "2026-01-01",
      r2Buckets: ["FILES"],
    };
    const miniflare = new Miniflare(convertV4MiniflareOptions({ cf: false, workers: [{ name: "files", ...worker }] }));
    return { store: r2Store(await miniflare.getR2Bucket("FILES")), stop: () => miniflare.dispose() };
  },
  "Vercel Blob with a token": blobWith("env"),
  "Vercel Blob with OIDC": blobWith("oidcEnv"),
};

describe.each(Object.keys(STORES))("%s", (name) => {
  const store = {};
  beforeAll(async () => {
    const started = await STORES[name]();
    Object.assign(store, started.store);
    return started.stop;
  });

  test("gives back a part of 4 MB byte for byte", async () => {
    const part = new Uint8Array(randomBytes(4_000_000));
    await store.put("bot/upload-1/0", part);
    expect((await read(store, "bot/upload-1/0")).equals(part)).toBe(true);
  });

  test("stores only what a view covers", async () => {
    await store.put("view", bytesOf("0123456789").subarray(2, 5));
    expect(await readText(store, "view")).toBe("234");
  });

  test("a read sees an overwrite and a deletion at once", async () => {
    expect(await store.get("changing")).toBeUndefined();
    for (const text of ["the first", "second"]) {
      await store.put("changing", bytesOf(text));
      expect(await readText(store, "changing")).toBe(text);
    }
    await store.delete(["changing"]);
    expect(await store.get("changing")).toBeUndefined();
  });

  test("a key can be the prefix of another", async () => {
    await store.put("nest/a.b_c", bytesOf("outer"));
    await store.put("nest/a.b_c/1", bytesOf("inner"));
    await store.delete(["nest"]);
    expect([await readText(store, "nest/a.b_c"), await readText(store, "nest/a.b_c/1")]).toEqual(["outer", "inner"]);
    expect(await store.get("nest")).toBeUndefined();
  });

  test("deletes any number of keys, whether or not they hold anything", async () => {
    await Promise.all(["many/0", "many/1000", "many/kept"].map((key) => store.put(key, bytesOf(key))));
    await store.delete([]);
    await store.delete(Array.from({ length: 1001 }, (_, n) => `many/${n}`));
    const left = await Promise.all(["many/0", "many/1000", "many/kept"].map((key) => readText(store, key)));
    expect(left).toEqual([undefined, undefined, "many/kept"]);
  });

  test.for(["", "..", "../out", "a/../b", "/etc/x", "a//b", "a/", "a\\b", "a?b", "a~b", "%2e", "a\n", "https://x/y"])(
    "refuses the key %j",
    async (key) => {
      await expect(store.put(key, bytesOf("x"))).rejects.toThrow("is not a key");
      await expect(store.get(key)).rejects.toThrow("is not a key");
      await expect(store.delete([key])).rejects.toThrow("is not a key");
    },
  );
});

test("a folder is private, and racing writes leave one of them whole and nothing else", async () => {
  const parent = await scratchFolder();
  onTestFinished(() => rm(parent, { recursive: true }));
  const folder = join(parent, "files");
  const store = folderStore(folder);
  const write = async (value) => {
    await store.put("a/b", new Uint8Array(1_000_000).fill(value));
    const seen = await read(store, "a/b");
    expect(seen.equals(Buffer.alloc(1_000_000, seen[0]))).toBe(true);
  };
  await Promise.all([1, 2, 3, 4, 5, 6].map(write));

  const [file, ...others] = await readdir(folder);
  expect(others).toEqual([]);
  expect((await stat(folder)).mode & 0o777).toBe(0o700);
  expect((await stat(join(folder, file))).mode & 0o777).toBe(0o600);
});

describe("Vercel Blob", () => {
  afterEach(() => vi.unstubAllEnvs());

  async function start(options) {
    const fake = await startFakeBlob(options);
    onTestFinished(fake.stop);
    return fake;
  }

  test("a public store takes nothing, and the error says what to do", async () => {
    const fake = await start({ access: "public" });
    const error = await connectedTo(fake.env)
      .put("key", bytesOf("secret"))
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.message).toContain("Create a private store");
    expect(fake.keys()).toEqual([]);
  });

  test("a write outlasts a brief outage", async () => {
    const fake = await start();
    const store = connectedTo(fake.env);
    fake.fail(1);
    await store.put("key", bytesOf("kept"));
    expect(await readText(store, "key")).toBe("kept");
  });

  test("a wrong token is an error, not a missing file", async () => {
    const fake = await start();
    const store = connectedTo({ ...fake.env, BLOB_READ_WRITE_TOKEN: "vercel_blob_rw_fakestore_wrong" });
    await expect(store.get("key")).rejects.toThrow("403");
    await expect(store.put("key", bytesOf("x"))).rejects.toThrow("Access denied");
  });
});
