import { flakyKeySchema, flakyRequestSchema, flakyTestSchema, flakyTestsSchema, repoSchema } from "@veto/core";
import type { FlakyTests } from "@veto/store";
import { z } from "zod";
import { readable } from "../access/permit.ts";
import type { Producer } from "../context.ts";
import { notFound } from "../problem.ts";
import type { Api } from "./api.ts";

export function flakyRoutes(api: Api, { fleet, audit }: Producer): void {
  const testsOf = (tenant: string): FlakyTests => fleet.store().tenant(tenant).flaky;

  api.get("/v1/flaky", {
    config: { access: "read", people: true, needs: ["store"] },
    schema: {
      operationId: "listFlakyTests",
      summary: "The tests that are known to flake",
      querystring: z.strictObject({ repo: repoSchema.optional() }),
      response: { 200: flakyTestsSchema },
    },
    handler: async ({ caller, query }) => ({
      tests: await readable(caller, await testsOf(caller.tenant).list(query.repo), ({ repo }) => repo),
    }),
  });

  api.put("/v1/flaky", {
    config: { access: "policy", needs: ["store"] },
    schema: {
      operationId: "addFlakyTest",
      summary: "Record a test as flaky",
      body: flakyRequestSchema.meta({ title: "flaky test" }),
      response: { 200: flakyTestSchema },
    },
    async handler({ caller, body }) {
      const test = await testsOf(caller.tenant).add(body, caller.name);
      await audit(caller, {
        action: "flaky.added",
        repo: test.repo,
        target: test.name,
        details: { until: test.until },
      });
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
    async handler({ caller, query }) {
      const test = (await testsOf(caller.tenant).remove(query.repo, query.name)) ?? notFound("flaky test");
      await audit(caller, { action: "flaky.removed", repo: test.repo, target: test.name });
      return test;
    },
  });
}
