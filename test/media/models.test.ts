import { expect, test, vi } from "vitest";
import { ConfigError } from "../../lib/contract/errors.ts";
import { bytesOf, file, png, stage } from "./support.ts";

const LOCAL = { OPENAI_COMPATIBLE_BASE_URL: "http://127.0.0.1:1/v1", OPENAI_COMPATIBLE_API_KEY: "key" };
const voice = () => file("clip.mp4", "video/mp4", bytesOf("\0\0\0\x18ftypisom"), { isVoice: true });

test.for([
  [{ OCR_MODEL: "vision" }, "OCR_MODEL must have the form provider/name"],
  [
    { TRANSCRIPTION_MODEL: "openai/whisper-1" },
    'TRANSCRIPTION_MODEL is "openai/whisper-1", which needs OPENAI_API_KEY',
  ],
  [{ TRANSCRIPTION_MODEL: "anthropic/any", ANTHROPIC_API_KEY: "key" }, "whose provider does not transcribe"],
])("%j stops the start", async ([env, message]) => {
  await expect(stage({ env })).rejects.toThrow(ConfigError);
  await expect(stage({ env })).rejects.toThrow(message);
  await stage({ env, options: { ocr: false, transcription: false } });
});

test("a voice note is transcribed", async () => {
  const fetch = vi.fn(async () => Response.json({ text: " Call me back. " }));
  const { read } = await stage({ env: { ...LOCAL, TRANSCRIPTION_MODEL: "openai-compatible/whisper" }, fetch });
  expect(fetch).not.toHaveBeenCalled();
  expect(await read(voice())).toEqual({ kind: "text", text: "Call me back.", via: "transcript" });
  const [[url, { body, headers }]] = fetch.mock.calls;
  expect([
    url,
    new Headers(headers).get("authorization"),
    body.get("model"),
    body.get("file").name,
    body.get("file").size,
  ]).toEqual(["http://127.0.0.1:1/v1/audio/transcriptions", "Bearer key", "whisper", "audio.m4a", 100]);
});

test.for([
  [401, 1],
  [503, 2],
])("HTTP %i from the model is a note after %i tries", async ([status, tries]) => {
  const fetch = vi.fn(async () => new Response("", { status }));
  const { read, logged } = await stage({ env: { ...LOCAL, TRANSCRIPTION_MODEL: "openai-compatible/whisper" }, fetch });
  expect((await read(voice())).why).toBe("its transcription failed");
  expect(fetch).toHaveBeenCalledTimes(tries);
  expect(logged).toMatchObject([{ level: "error", message: expect.stringContaining("TRANSCRIPTION_MODEL") }]);
});

test("OCR turns an image into text, and leaves a PDF as it is", async () => {
  const fetch = vi.fn(async () =>
    Response.json({ choices: [{ message: { content: "Total: 12" }, finish_reason: "stop" }] }),
  );
  const { prepare } = await stage({ env: { ...LOCAL, OCR_MODEL: "openai-compatible/vision" }, fetch });
  const { attachments, names } = await prepare([
    file("a.png", "image/png", png()),
    file("b.pdf", "application/pdf", "%PDF-1.7"),
  ]);
  expect([attachments[0].reading, names]).toEqual([{ kind: "text", text: "Total: 12", via: "ocr" }, ["b.pdf"]]);
  expect(fetch.mock.calls[0][1].body).toContain(`data:image/png;base64,${png().toString("base64")}`);
});

test("OCR that ends early says so", async () => {
  const fetch = async () => Response.json({ choices: [{ message: { content: "Total" }, finish_reason: "length" }] });
  const { read } = await stage({ env: { ...LOCAL, OCR_MODEL: "openai-compatible/vision" }, fetch });
  expect((await read(file("a.png", "image/png", png()))).text).toBe("Total\n[The rest of the image was not read.]");
});
