import swagger from "@fastify/swagger";
import { problemSchema } from "@veto/core";
import { VERSION } from "@veto/installation";
import { createJsonSchemaTransform } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Api } from "./api.ts";

const PROBLEM = { content: { "application/problem+json": { schema: problemSchema } } };

const toJsonSchemas = createJsonSchemaTransform({
  zodToJsonConfig: {
    // A later release may add a field to any answer, and a generated client must not refuse it.
    override({ zodSchema: { _zod }, jsonSchema }) {
      if (_zod.def.type === "object" && !_zod.def.catchall) jsonSchema.additionalProperties = undefined;
    },
  },
});

/** Documents the routes that are added after it. */
export async function openApiRoute(api: Api): Promise<void> {
  await api.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Veto", version: VERSION },
      components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
    },
    transform(document) {
      const { access = "operator", refusals = [] } = document.route.config ?? {};
      const statuses = [400, 401, 403, 503, ...refusals, ...(document.url.includes(":") ? [404] : [])];
      const response = Object.assign({}, document.schema.response, ...statuses.map((code) => ({ [code]: PROBLEM })));
      const security = [{ bearer: access === "token" ? [] : [access] }];
      return toJsonSchemas({ ...document, schema: { ...document.schema, response, security } });
    },
  });
  api.get("/v1/openapi.json", {
    config: { access: "token" },
    schema: { operationId: "getOpenApi", summary: "This document", response: { 200: z.unknown() } },
    handler: async () => api.swagger(),
  });
}
