import { expect, test } from "vitest";
import { Surface } from "../../lib/reply/surface.ts";

test.for([
  [["spare", "made1"], "made2"],
  [["made1", "spare"], "spare"],
])("of the messages %j, the second page goes into %s", async ([ids, expected]) => {
  let made = 0;
  const adapter = { show: async () => ({ id: `made${++made}` }), find: async () => ids.map((id) => ({ id })) };
  const surface = new Surface({ adapter, question: { place: {} }, search: { reference: "r" }, fence: 1 });
  const post = { shown: [] };
  await surface.write({ post, index: 0, page: { text: "One" } }, true);
  await surface.survey([post]);
  await surface.write({ post, index: 1, page: { text: "Two" } }, false);
  expect(post.shown.map(({ id }) => id)).toEqual(["made1", expected]);
});
