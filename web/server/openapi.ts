import * as z from "zod";
import { problem } from "../protocol.ts";
import { COOKIE } from "./callers.ts";
import type { Description } from "./route.ts";

const JSON_TYPE = "application/json";

function schemaOf(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return rest;
}

function operation({ method, path, summary, body, takes, query, response, gives, isPublic, adminsOnly }: Description) {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries((query && schemaOf(query, "input").properties) ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    schema,
  }));
  const described = response && { schema: schemaOf(response, "output") };
  const isBoth = response && gives && method === "POST";
  const content = isBoth ? { [JSON_TYPE]: described, [gives]: {} } : { [gives ?? JSON_TYPE]: described ?? {} };
  return {
    operationId: `${method.toLowerCase()}${path.replace(/^\/api(\/web)?/, "").replace(/\W+(\w)/g, (_, first) => first.toUpperCase())}`,
    summary: adminsOnly ? `${summary} (admins only)` : summary,
    parameters: [...inPath, ...inQuery],
    security: isPublic ? [] : undefined,
    requestBody: (body || takes) && {
      required: true,
      content: { [takes ?? JSON_TYPE]: body ? { schema: schemaOf(body, "input") } : {} },
    },
    responses: {
      ...(response || gives ? { 200: { description: "Done", content } } : { 204: { description: "Done" } }),
      default: { description: "A refusal", content: { [JSON_TYPE]: { schema: schemaOf(problem, "output") } } },
    },
  };
}

/** An OpenAPI document, made from the very schemas that check the requests. */
export function describeRoutes(routes: Description[]) {
  const paths = Object.entries(Object.groupBy(routes, ({ path }) => path.replace(/:(\w+)/g, "{$1}"))).map(
    ([path, alike = []]) => [
      path,
      Object.fromEntries(alike.map((each) => [each.method.toLowerCase(), operation(each)])),
    ],
  );
  return {
    openapi: "3.1.0",
    info: { title: "Threadline web chat", version: "1" },
    security: [{ bearer: [] }, { cookie: [] }],
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        cookie: { type: "apiKey", in: "cookie", name: COOKIE },
      },
    },
    paths: Object.fromEntries(paths),
  };
}
