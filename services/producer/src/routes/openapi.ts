import { STATUS_CODES } from "node:http";
import { problemSchema } from "@veto/core";
import { VERSION } from "@veto/installation";
import { z } from "zod";
import type { Route } from "./route.ts";

const ANY_ROUTE_REFUSES = [400, 401, 403, 503];

function jsonSchema(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override: allowNewFields(io),
  });
  return converted;
}

/** A later release may add a field to any answer, and a generated client must not refuse it. */
function allowNewFields(io: "input" | "output"): (context: { jsonSchema: z.core.JSONSchema.BaseSchema }) => void {
  return ({ jsonSchema }) => {
    if (io === "output" && jsonSchema.additionalProperties === false) jsonSchema.additionalProperties = undefined;
  };
}

function content(body: z.ZodType | string, io: "input" | "output"): object {
  return typeof body === "string" ? { [body]: {} } : { "application/json": { schema: jsonSchema(body, io) } };
}

function operation({ name, summary, path, access, query, body, status = 200, answer, refusals = [] }: Route): object {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries((query && jsonSchema(query, "input").properties) ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    schema,
  }));
  const problems = [...ANY_ROUTE_REFUSES, ...refusals, ...(inPath.length > 0 ? [404] : [])].map((code) => [
    code,
    {
      description: STATUS_CODES[code],
      content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
    },
  ]);
  return {
    operationId: name,
    summary,
    security: [{ bearer: access === "token" ? [] : [access] }],
    parameters: [...inPath, ...inQuery],
    ...(body && { requestBody: { required: true, content: content(body, "input") } }),
    responses: {
      [status]: { description: STATUS_CODES[status], content: content(answer, "output") },
      ...Object.fromEntries(problems),
    },
  };
}

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Veto", version: VERSION },
    paths,
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      schemas: { Problem: jsonSchema(problemSchema, "output") },
    },
  };
}
