import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { type ContentPart, generateText, type ToolSet } from "ai";
import { describe, expect, it } from "vitest";
import type { ProviderFile } from "../../lib/agent/output/provider-download.ts";
import { createFileFetcher, providerFilesIn } from "../../lib/agent/output/provider-files.ts";
import type { Env } from "../../lib/contract/host.ts";

describe("finding files", () => {
  const filesOf = (content: unknown[]) => (content as ContentPart<ToolSet>[]).map(providerFilesIn);

  it("finds what OpenAI's code made, in sources and in the text, and no document of file search", async () => {
    const span = { start_index: 0, end_index: 4 };
    const annotations = [
      { type: "container_file_citation", container_id: "cntr_1", file_id: "cfile_1", filename: "sums.csv", ...span },
      { type: "file_path", file_id: "file-2", index: 0 },
      { type: "file_citation", file_id: "file-3", filename: "salaries.pdf", index: 0 },
      { type: "url_citation", url: "https://example.com", title: "Example", ...span },
    ];
    const message = { type: "message", role: "assistant", id: "msg_1" };
    const output = [{ ...message, content: [{ type: "output_text", text: "Done", annotations }] }];
    const fetch = async () => Response.json({ id: "resp_1", created_at: 1, model: "gpt-5", output });
    const { content } = await generateText({ model: createOpenAI({ apiKey: "key", fetch })("gpt-5"), prompt: "Go" });

    const made = [
      { provider: "openai", id: "cfile_1", containerId: "cntr_1", name: "sums.csv" },
      { provider: "openai", id: "file-2" },
    ];
    expect(filesOf(content)).toEqual([made, [made[0]], [made[1]], [], []]);
  });

  it.each([
    ["codeExecution_20250522", "code_execution", "code_execution_result"],
    ["codeExecution_20250825", "bash_code_execution", "bash_code_execution_result"],
    ["codeExecution_20260120", "code_execution", "encrypted_code_execution_result"],
  ] as const)("finds what Anthropic's %s made", async (version, name, type) => {
    const outputs = ["file_1", "file_2"].map((file_id) => ({ type: `${name}_output`, file_id }));
    const result = { type, stdout: "", encrypted_stdout: "", stderr: "", return_code: 0, content: outputs };
    const blocks = [
      { type: "server_tool_use", id: "srvtoolu_1", name, input: { code: "plot()", command: "plot" } },
      { type: `${name}_tool_result`, tool_use_id: "srvtoolu_1", content: result },
    ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const fetch = async () => Response.json({ type: "message", content: blocks, stop_reason: "end_turn", usage });
    const anthropic = createAnthropic({ apiKey: "key", fetch });
    const tools = { sandbox: anthropic.tools[version]() } as ToolSet;
    const { content } = await generateText({ model: anthropic("claude-opus-4-6"), tools, prompt: "Go" });

    expect(filesOf(content)).toEqual([[], outputs.map(({ file_id: id }) => ({ provider: "anthropic", id }))]);
  });

  it("takes no file from a tool that only imitates code execution, or from a malformed result", () => {
    const content = [{ type: "code_execution_output", file_id: "file_1" }];
    const outputs = [null, "text", content, { content }, { type: "code_execution_result", content: [null, {}] }];
    const parts = [
      { type: "tool-result", output: { type: "code_execution_result", content } },
      ...outputs.map((output) => ({ type: "tool-result", providerExecuted: true, output })),
    ];
    expect(filesOf(parts).flat()).toEqual([]);
  });
});

describe("fetching a file", () => {
  const KEYS = { OPENAI_API_KEY: "openai-key", ANTHROPIC_API_KEY: "anthropic-key" };
  const IN_CONTAINER: ProviderFile = { provider: "openai", id: "cfile_1", containerId: "cntr_1", name: "sums.CSV" };
  const AT_ANTHROPIC: ProviderFile = { provider: "anthropic", id: "file_1" };
  const bytes = new TextEncoder().encode("a,b");
  const about = { id: "file_1", filename: "/tmp/out/notes.md", mime_type: "text/markdown", size_bytes: 3 };
  const serve = (url: string) => (url.endsWith("/content") ? new Response(bytes) : Response.json(about));
  const refuse = (status: number) => Response.json({ error: { message: "Wrong key openai-key" } }, { status });

  function provider(answer: (url: string) => Response = serve, env: Env = KEYS) {
    const requests: [url: string, key: string | null][] = [];
    const fetcher = createFileFetcher(env, async (url, init) => {
      const headers = new Headers(init?.headers);
      expect(init?.redirect).toBe("manual");
      requests.push([String(url), headers.get("authorization") ?? headers.get("x-api-key")]);
      return answer(String(url));
    });
    const get = (file: ProviderFile, signal = new AbortController().signal) => fetcher(file, 100, signal);
    return { requests, get };
  }

  it("reads a container's file in one request, and takes its type from its name", async () => {
    const { get, requests } = provider();
    expect(await get(IN_CONTAINER)).toEqual({ name: "sums.CSV", mimeType: "text/csv", data: bytes });
    expect(requests).toEqual([
      ["https://api.openai.com/v1/containers/cntr_1/files/cfile_1/content", "Bearer openai-key"],
    ]);
  });

  it.each([
    ["anthropic", "ANTHROPIC_BASE_URL", "anthropic-key", "text/markdown"],
    ["openai", "OPENAI_BASE_URL", "Bearer openai-key", "application/octet-stream"],
  ] as const)("asks %s for the name, at %s", async (name, variable, key, mimeType) => {
    const { get, requests } = provider(serve, { ...KEYS, [variable]: "https://proxy.test/v1/" });
    expect(await get({ provider: name, id: "file_1" })).toEqual({ name: "notes.md", mimeType, data: bytes });
    expect(requests).toEqual([
      ["https://proxy.test/v1/files/file_1", key],
      ["https://proxy.test/v1/files/file_1/content", key],
    ]);
  });

  it("follows a redirect to another host without the key, and only over HTTPS", async () => {
    const movedTo = (location: string) =>
      provider((url) => (/anthropic.*content$/.test(url) ? Response.redirect(location, 307) : serve(url)));
    const secure = movedTo("https://storage.test/content");
    expect((await secure.get(AT_ANTHROPIC)).data).toEqual(bytes);
    expect(secure.requests.at(-1)).toEqual(["https://storage.test/content", null]);
    await expect(movedTo("http://storage.test/content").get(AT_ANTHROPIC)).rejects.toThrow("may not open");
  });

  it("does not download a file that is declared too large", async () => {
    const { get, requests } = provider(() => Response.json({ ...about, size_bytes: 101 }));
    await expect(get(AT_ANTHROPIC)).rejects.toThrow("it is larger than 100 bytes");
    expect(requests).toHaveLength(1);
  });

  it("stops reading a file that turns out too large", async () => {
    const closed = Promise.withResolvers<unknown>();
    const endless = new ReadableStream({ pull: (stream) => stream.enqueue(bytes), cancel: closed.resolve });
    await expect(provider(() => new Response(endless)).get(IN_CONTAINER)).rejects.toThrow("larger than 100 bytes");
    await closed.promise;
  });

  it.each([
    [404, "OpenAI no longer has it", undefined, 1],
    [401, "OpenAI does not let me open it", expect.stringContaining("OPENAI_API_KEY"), 1],
    [400, "it could not be fetched from OpenAI", undefined, 1],
    [503, "it could not be fetched from OpenAI", undefined, 2],
  ])("gives its own words for status %i", async (status, message, fix, tries) => {
    const { get, requests } = provider(() => refuse(status));
    await expect(get(IN_CONTAINER)).rejects.toMatchObject({ name: "FileUnavailable", message, fix });
    expect(requests).toHaveLength(tries);
  });

  it.each([
    ["no key", IN_CONTAINER, { ANTHROPIC_API_KEY: "key" }, expect.stringContaining("OPENAI_API_KEY")],
    ["a bad address", IN_CONTAINER, { ...KEYS, OPENAI_BASE_URL: "x" }, expect.stringContaining("OPENAI_BASE_URL")],
    ["a path for an id", { ...IN_CONTAINER, containerId: "../files" }, KEYS, undefined],
  ])("makes no request with %s", async (_, file, env, fix) => {
    const { get, requests } = provider(serve, env);
    await expect(get(file)).rejects.toMatchObject({ name: "FileUnavailable", fix });
    expect(requests).toEqual([]);
  });

  it("rejects with the reason of a turn that stops", async () => {
    const turn = new AbortController();
    const reason = new Error("Stopped");
    const { get } = provider(() => new Response(new ReadableStream({ pull: () => turn.abort(reason) })));
    await expect(get(IN_CONTAINER, turn.signal)).rejects.toBe(reason);
  });
});
