import { flakyKeySchema, flakyRequestSchema, flakyTestSchema, flakyTestsSchema, repoSchema } from "@veto/core";
import type { FlakyTests } from "@veto/store";
import { z } from "zod";
import type { Producer } from "../context.ts";
import { notFound } from "../problem.ts";
import type { Api } from "./api.ts";

export function flakyRoutes(api: Api, { fleet }: Producer): void {
  const { log } = fleet.service;
  const testsOf = (tenant: string): FlakyTests => fleet.store().tenant(tenant).flaky;

  api.get("/v1/flaky", {
    config: { access: "read", needs: ["store"] },
    schema: {
      operationId: "listFlakyTests",
      summary: "The tests that are known to flake",
      querystring: z.strictObject({ repo: repoSchema.optional() }),
      response: { 200: flakyTestsSchema },
    },
    handler: async ({ caller, query }) => ({ tests: await testsOf(caller.tenant).list(query.repo) }),
  });

  api.put("/v1/flaky", {
    config: { access: "policy", needs: ["store"] },
    schema: {
      operationId: "addFlakyTest",
      summary: "Record a test as flaky",
      body: flakyRequestSchema.meta({ title: "flaky test" }),
      response: { 200: flakyTestSchema },
    },
    async handler({ caller: { tenant, name: by }, body }) {
      const test = await testsOf(tenant).add(body, by);
      log.info({ tenant, by, test }, "a flaky test was added");
      return test;
    },
  });

  api.delete("/v1/flaky", {
    config: { access: "policy", needs: ["store"], refusals: [404] },
    schema: {
      operationId: "removeFlakyTest",
      summary: "Forget a flaky test",
      querystring: flakyKeySchema,
      response: { 200: flakyTestSchema },
    },
    async handler({ caller: { tenant, name: by }, query }) {
      const test = (await testsOf(tenant).remove(query.repo, query.name)) ?? notFound("flaky test");
      log.info({ tenant, by, test }, "a flaky test was removed");
      return test;
    },
  });
}
