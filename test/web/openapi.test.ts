import { Validator as Checker } from "@cfworker/json-schema";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect } from "vitest";
import { ROUTES } from "../../web/server/routes/index.ts";
import { test } from "./support.ts";

test("the OpenAPI document is valid, names every route, and describes what they really answer", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const document = await world.as({}).call("GET", "/api/web/openapi.json");
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  const operations = Object.values(document.paths).flatMap(Object.values);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(ROUTES.length);

  const fileIds = [await admin.upload("a.txt", "text/plain", Buffer.from("words"))];
  const channel = "/api/web/workspaces/{workspace}/channels/{channel}";
  for (const [method, path, body] of [
    ["POST", "/api/chat", { message: "Hello", conversationId: "general", fileIds }],
    ["POST", "/api/chat", { message: "help", conversationId: "general" }],
    ["PUT", `${channel}/todos/{todo}`, { text: "Something" }],
    ["GET", "/api/web/session"],
    ["GET", "/api/web/workspaces/{workspace}/channels"],
    ["GET", "/api/web/workspaces/{workspace}/members"],
    ["GET", `${channel}/entries`],
    ["GET", channel],
  ]) {
    const answer = await admin.call(method, path.replace("{workspace}", "main").replace(/{\w+}/g, "general"), body);
    const { schema } = document.paths[path][method.toLowerCase()].responses[200].content["application/json"];
    expect([path, new Checker(schema, "2020-12").validate(answer).errors]).toEqual([path, []]);
  }
});
