import * as fc from "fast-check";
import { expect, it } from "vitest";
import { editsIn } from "../../web/chat/entries/edits.ts";
import { jsonOf, reveal } from "../../web/chat/entries/hidden.ts";

const PATCH = "@@ -1 +1 @@\n-a\n+b";

it.each([
  [{ file_path: "x", old_string: "a", new_string: "" }, [{ title: "x", before: "a", after: "" }]],
  [{ path: "x", edits: [{ oldText: "a", newText: "b" }] }, [{ title: "x", before: "a", after: "b" }]],
  [{ diff: PATCH }, [{ title: "Changes", patch: PATCH }]],
  [{ oldest: "a", newest: "b", old_text: "a" }, []],
  [null, []],
])("finds the edits in %j", (input, edits) => {
  expect(editsIn(input)).toEqual(edits);
});

it("spells out what cannot be seen, and leaves other letters alone", () => {
  expect(reveal("é 日本\u202e\u00a0\u{e0041}\u3164\n")).toBe("é 日本\\u202e\\u00a0\\udb40\\udc41\\u3164\n");
});

it("leaves the meaning of JSON as it was", async () => {
  const texts = fc.string({ unit: fc.constantFrom("\\", '"', "u", "\u200b", "\u2066", "\u{e0041}", "\n", "\u0085") });
  const holds = (text) => expect(JSON.parse(reveal(jsonOf({ [text]: text })))).toEqual({ [text]: text });
  await fc.assert(
    fc.property(texts, (text) => void holds(text)),
    { seed: 6 },
  );
});
