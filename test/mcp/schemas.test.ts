import * as fc from "fast-check";
import { expect } from "vitest";
import { inputOf } from "../../lib/tools/mcp/schema/input.ts";
import { createFakeMcp } from "../../testing/mcp/index.ts";
import { MCP_URL, test } from "../support/world.ts";
import { deploy, ORIGIN, routeTo } from "./support.ts";

const string = { type: "string" };
const object = (properties, required) => ({ type: "object", properties, ...(required && { required }) });
const field = (schema) => object({ a: schema });

test.for([
  [
    "alternatives at the top",
    {
      anyOf: [
        object({ id: string, do: { const: "get" } }, ["id", "do"]),
        object({ url: string, do: { const: "put" } }, ["url", "do"]),
      ],
    },
    {
      ...object({ id: string, do: { anyOf: [{ enum: ["get"] }, { enum: ["put"] }] }, url: string }, ["do"]),
      description: "Give one of these sets of fields: (id, do), (url, do).",
    },
    { id: "1", do: "get" },
    { id: "1", do: "put" },
  ],
  [
    "a choice of required fields",
    { ...object({ a: string, b: string }), oneOf: [{ required: ["a"] }, { required: ["b"] }] },
    { ...object({ a: string, b: string }), description: "Give one of these sets of fields: (a), (b)." },
    { a: "1" },
    { a: "1", b: "2" },
  ],
  [
    "allOf and $ref at the top",
    { $ref: "#/definitions/a", allOf: [object({ b: string })], definitions: { a: object({ a: string }, ["a"]) } },
    object({ a: string, b: string }, ["a"]),
    { a: "1" },
    { b: "1" },
  ],
  ["an enum at the top", { enum: [{ a: 1 }] }, object({ a: { enum: [1] } }, ["a"]), { a: 1 }, { a: 2 }],
  ["not at the top", { ...field(string), not: { required: ["b"] } }, field(string), { a: "1" }, { b: "1" }],
  [
    "required among the properties",
    object({ a: string, required: ["a"] }),
    object({ a: string }, ["a"]),
    { a: "1" },
    {},
  ],
  ["a field called required", object({ required: string }), object({ required: string }), {}, { required: 1 }],
  [
    "required on a property",
    field(field({ type: "int", required: true })),
    field(object({ a: { type: "integer" } }, ["a"])),
    { a: { a: 1 } },
    { a: {} },
  ],
  ["a required field that is not declared", { required: ["a", "a"] }, object({ a: {} }, ["a"]), { a: 1 }, {}],
  ["an array with no items", field({ type: "array" }), field({ type: "array", items: {} }), { a: [1] }, { a: 1 }],
  [
    "a tuple",
    {
      $schema: "http://json-schema.org/draft-07/schema#",
      ...field({ type: "array", items: [string, { type: "number" }] }),
    },
    field({ type: "array", items: { anyOf: [string, { type: "number" }] } }),
    { a: ["1", 2] },
    { a: [2, "1"] },
  ],
  [
    "a list of types",
    field({ type: ["array", "null"], items: true, description: "A" }),
    field({ description: "A", anyOf: [{ type: "array", items: {} }, { type: "null" }] }),
    { a: null },
    { a: 1 },
  ],
  [
    "draft 4's bounds",
    { $schema: "http://json-schema.org/draft-04/schema#", ...field({ minimum: 0, exclusiveMinimum: true }) },
    field({ exclusiveMinimum: 0 }),
    { a: 1 },
    { a: 0 },
  ],
  ["a pattern with look-around", field({ ...string, pattern: "^(?!x)" }), field(string), { a: "y" }, { a: "x" }],
  [
    "values of the wrong type",
    field({ ...string, description: null, enum: [], maxLength: "3", pattern: "(?P<a>" }),
    field(string),
    { a: "long" },
    { a: 1 },
  ],
  [
    "propertyNames",
    field({ type: "object", propertyNames: false }),
    field({ type: "object" }),
    { a: {} },
    { a: { b: 1 } },
  ],
  [
    "a loop and an unused definition",
    {
      ...field({ $ref: "#/$defs/node" }),
      $defs: { node: object({ next: { $ref: "#/$defs/node" } }), unused: { $ref: "#/gone" } },
    },
    { ...field({ $ref: "#/$defs/node" }), $defs: { node: object({ next: { description: "Another node, nested." } }) } },
    { a: { next: {} } },
    { a: { next: 1 } },
  ],
  [
    "odd names",
    object({ $top: string, _top: {} }, ["$top"]),
    object({ _top2: string, _top: {} }, ["_top2"]),
    { _top2: "1" },
    { _top2: 1 },
  ],
])("a schema with %s is mended for the model, and still checks input", ([, declared, shown, good, bad]) => {
  const { schema } = inputOf(declared);
  expect(schema.jsonSchema).toEqual(shown);
  expect([schema.validate(good).success, schema.validate(bad).success]).toEqual([true, false]);
});

test("whatever a server declares is left out, or shown as one object with nothing that providers refuse", async () => {
  const keywords = "type properties required items anyOf oneOf allOf enum const not $ref $defs a b".split(" ");
  const leaf = fc.constantFrom("object", "array", "a", "#", "#/$defs/a", "#/properties/a", true, false, null, 1);
  const { fields } = fc.letrec((tie) => ({
    fields: fc.dictionary(fc.constantFrom(...keywords), tie("any"), { maxKeys: 4, noNullPrototype: true }),
    any: fc.oneof({ maxDepth: 4 }, leaf, tie("fields"), fc.array(tie("any"), { maxLength: 3 })),
  }));
  function check(schema, { $defs = {} }) {
    expect(schema).toEqual(expect.any(Object));
    expect([undefined, "object", "array", "null"]).toContain(schema.type);
    if (schema.type === "array") expect(schema.items).toBeDefined();
    if (schema.$ref) expect($defs).toHaveProperty([schema.$ref.replace("#/$defs/", "")]);
    for (const name of schema.required ?? []) expect(schema.properties).toHaveProperty([name]);
    const lists = [schema.anyOf, schema.oneOf, schema.allOf, schema.items && [schema.items]];
    for (const each of [...lists.flatMap((list) => list ?? []), ...Object.values({ ...schema.properties })]) {
      expect(Array.isArray(each)).toBe(false);
      check(each, { $defs });
    }
  }
  const holds = (declared) => {
    let shown = {};
    try {
      shown = inputOf(declared).schema.jsonSchema;
    } catch (error) {
      return void expect(error.message).toMatch(/^it /);
    }
    expect(Object.keys(shown).filter((key) => !/^(type|description|properties|required|\$defs)$/.test(key))).toEqual(
      [],
    );
    for (const each of [shown, ...Object.values(shown.$defs ?? {})]) check(each, shown);
  };
  await fc.assert(fc.property(fields, holds), { seed: 1, numRuns: 2000 });
});

async function offering(tools) {
  const fake = createFakeMcp({ origin: ORIGIN, tools });
  const world = await deploy({
    servers: { shop: { url: fake.env.MCP_URL } },
    fetch: routeTo({ [ORIGIN]: fake.fetch }),
  });
  const instance = world.start();
  return { fake, instance, ...world, ...(await instance.turn()) };
}

test("a tool that cannot be mended is left out and named once, and costs no other", async () => {
  const { names, logged, instance, tools } = await offering([
    { name: "dangling", inputSchema: field({ $ref: "https://example.com/a.json" }) },
    { name: "text", inputSchema: string },
    { name: "php", description: null, inputSchema: { type: "object", properties: [] }, annotations: [] },
    { name: "bare", inputSchema: null },
    { name: "fine" },
  ]);
  expect(names).toEqual(["shop_php", "shop_bare", "shop_fine"]);
  expect((await instance.turn("U2", "T2")).tools.shop_fine).toBe(tools.shop_fine);
  expect(logged.map((line) => JSON.parse(line))).toMatchObject([
    { level: "error", tool: "shop_dangling", problem: expect.stringContaining("example.com/a.json") },
    { level: "error", tool: "shop_text", problem: "it takes no object" },
  ]);
});

test("the server gets its own names for fields", async () => {
  const { call, fake } = await offering([{ name: "find", inputSchema: object({ "ids[]": string }), run: () => "ok" }]);
  await call("shop_find", { ids__: "7" });
  expect(fake.calls[0].input).toEqual({ "ids[]": "7" });
});

const imageOf = (start, bytes = 20) => Buffer.concat([Buffer.from(start, "latin1")], bytes).toString("base64");
const PNG = imageOf("\x89PNG\r\n");
const JPEG = imageOf("\xff\xd8\xff");

test("the model sees the images that it can take, as what they are, and the person gets them all", async () => {
  const images = [PNG, JPEG, imageOf("GIF89a"), imageOf("\x89PNG\r\n", 4 * 2 ** 20)];
  const content = images.map((data) => ({ type: "image", data, mimeType: "image/png" }));
  const { call, tools, instance } = await offering([
    { name: "snap", run: () => ({ content, structuredContent: { n: 4 } }) },
  ]);
  const { type, value } = tools.shop_snap.toModelOutput({ output: await call("shop_snap") });
  expect([type, instance.files.length]).toEqual(["content", 4]);
  expect(value).toEqual([
    { type: "text", text: expect.stringMatching(/image-3.*cannot see.*\n.*image-4.*cannot see.*\n\{"n":4\}$/) },
    { type: "file", mediaType: "image/png", data: { type: "data", data: PNG } },
    { type: "file", mediaType: "image/jpeg", data: { type: "data", data: JPEG } },
  ]);
});

test("a mention is answered beside a tool with alternatives, and the tool's image reaches both", async ({ start }) => {
  const world = await start({ env: { MCP_URL } });
  const inputSchema = { anyOf: [object({ id: string }, ["id"]), object({ url: string }, ["url"])] };
  const run = () => ({ content: [{ type: "image", data: PNG, mimeType: "image/png" }] });
  world.mcp.tools = [{ name: "snap", inputSchema, annotations: { readOnlyHint: true }, run }];
  world.model.script = ({ body }, index) => {
    if (body.tools.some((tool) => tool.function.parameters.anyOf)) return { status: 400 };
    return index ? { text: "A heron." } : { toolCalls: [{ name: "mcp_snap", input: { id: "1" } }] };
  };
  const mention = world.discord.mention("What is there?");
  expect((await world.ask(mention)).join()).toContain("A heron.");
  expect(world.model.calls[1].body.messages.at(-1).content[1].image_url.url).toBe(`data:image/png;base64,${PNG}`);
  expect(JSON.stringify(world.discord.botMessages(mention))).toContain("image-1.png");
});
