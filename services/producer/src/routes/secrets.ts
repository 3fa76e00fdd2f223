import {
  repoSchema,
  secretInfoSchema,
  secretKeySchema,
  secretRequestSchema,
  secretsSchema,
  tenantSchema,
} from "@veto/core";
import { z } from "zod";
import type { Identity } from "../access/tokens.ts";
import { manages } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound, Refusal } from "../problem.ts";
import type { Api } from "./api.ts";

const whose = { tenant: tenantSchema.optional().describe("Default: the caller's. Only the operator may name another") };

export function secretRoutes(api: Api, { fleet, tenants, audit }: Producer): void {
  const secretsOf = async (caller: Identity, tenant = caller.tenant) => {
    if (!manages(caller, tenant)) throw new Refusal(403, "only the operator manages another tenant's secrets");
    if (tenant !== caller.tenant && !(await tenants.names()).includes(tenant)) notFound("tenant");
    return fleet.store().tenant(tenant).secrets;
  };

  api.get("/v1/secrets", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "listSecrets",
      summary: "The names of the secrets. No route gives a value",
      querystring: z.strictObject({ repo: repoSchema.optional(), ...whose }),
      response: { 200: secretsSchema },
    },
    handler: async ({ caller, query }) => ({ secrets: await (await secretsOf(caller, query.tenant)).list(query.repo) }),
  });

  api.put("/v1/secrets", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "setSecret",
      summary: "Store a secret for a repository's bootstrap, or replace it",
      body: secretRequestSchema.extend(whose).meta({ title: "secret" }),
      response: { 200: secretInfoSchema },
    },
    async handler({ caller, body: { tenant = caller.tenant, ...request } }) {
      const info = await (await secretsOf(caller, tenant)).set(request, caller.name);
      await audit(caller, { action: "secret.set", tenant, repo: info.repo, target: info.name });
      return info;
    },
  });

  api.delete("/v1/secrets", {
    config: { access: "admin", needs: ["store"], refusals: [404] },
    schema: {
      operationId: "removeSecret",
      summary: "Remove a secret",
      querystring: secretKeySchema.extend(whose),
      response: { 200: secretInfoSchema },
    },
    async handler({ caller, query: { tenant = caller.tenant, ...key } }) {
      const info = (await (await secretsOf(caller, tenant)).remove(key)) ?? notFound("secret");
      await audit(caller, { action: "secret.removed", tenant, repo: info.repo, target: info.name });
      return info;
    },
  });
}
