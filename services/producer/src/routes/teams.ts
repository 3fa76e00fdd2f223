import {
  callerSchema,
  InputError,
  newTokenSchema,
  tenantInfoSchema,
  tenantSchema,
  tenantsSchema,
  tokenInfoSchema,
  tokenRequestSchema,
  tokensSchema,
  validate,
} from "@veto/core";
import { z } from "zod";
import { tenantChangesSchema } from "../access/tenants.ts";
import { manages, OPERATOR } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound, Refusal } from "../problem.ts";
import type { Api } from "./api.ts";

export function teamRoutes(api: Api, { tokens, tenants, intake, fleet }: Producer): void {
  const { log } = fleet.service;

  api.get("/v1/me", {
    config: { access: "token" },
    schema: { operationId: "getCaller", summary: "Whose token this is", response: { 200: callerSchema } },
    handler: async ({ caller: { name, tenant, scopes } }) => ({ name, tenant, scopes }),
  });

  api.post("/v1/tokens", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "createToken",
      summary: "Make a token. Only this answer holds its secret",
      body: tokenRequestSchema.meta({ title: "token" }),
      response: { 201: newTokenSchema },
    },
    async handler({ caller, body: { name, scopes, tenant = caller.tenant } }, reply) {
      if (!manages(caller, tenant)) throw new Refusal(403, "only the operator makes tokens for another tenant");
      if (name === OPERATOR.name)
        throw new InputError("token: manifests would take the name operator for the operator's own");
      if (!(await tenants.names()).includes(tenant)) await tenants.change(tenant, {});
      const token = await tokens.create({ name, tenant, scopes });
      log.info({ token_id: token.id, tenant, scopes, by: caller.name }, "a token was made");
      reply.code(201);
      return token;
    },
  });

  api.get("/v1/tokens", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "listTokens",
      summary: "The tokens of the caller's tenant, or for the operator of all",
      response: { 200: tokensSchema },
    },
    handler: async ({ caller }) => ({ tokens: await tokens.list(caller) }),
  });

  api.delete("/v1/tokens/:id", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "revokeToken",
      summary: "Revoke a token",
      params: z.object({ id: z.string() }),
      response: { 200: tokenInfoSchema },
    },
    async handler({ caller, params }) {
      const token = (await tokens.revoke(caller, params.id)) ?? notFound("token");
      log.info({ token_id: token.id, tenant: token.tenant, by: caller.name }, "a token was revoked");
      return token;
    },
  });

  api.get("/v1/tenants", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "listTenants",
      summary: "The settings of the caller's tenant, or for the operator of all",
      response: { 200: tenantsSchema },
    },
    async handler({ caller }) {
      const names = caller.operator ? await tenants.names() : [caller.tenant];
      return { tenants: await Promise.all(names.map((name) => tenants.get(name))) };
    },
  });

  api.put("/v1/tenants/:name", {
    config: { access: "operator", needs: ["store"] },
    schema: {
      operationId: "setTenant",
      summary: "Create a tenant, or change the given settings",
      params: z.object({ name: z.string() }),
      body: tenantChangesSchema.meta({ title: "tenant" }),
      response: { 200: tenantInfoSchema },
    },
    async handler({ params, body: changes }) {
      const tenant = await tenants.change(validate(tenantSchema, params.name, "the tenant's name"), changes);
      if (changes.max_slots !== undefined) await intake.setSlots(tenant);
      log.info({ tenant: tenant.name, changes }, "a tenant was changed");
      return tenant;
    },
  });
}
