import {
  assertEnforceableMinimum,
  callerSchema,
  InputError,
  newTokenSchema,
  tenantInfoSchema,
  tenantSchema,
  tenantSettingsSchema,
  tenantsSchema,
  tokenInfoSchema,
  tokenRequestSchema,
  tokensSchema,
  validate,
} from "@veto/core";
import { z } from "zod";
import { type Identity, manages, OPERATOR } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound, Refusal } from "../problem.ts";
import type { Api } from "./api.ts";

export function teamRoutes(api: Api, { tokens, tenants, intake, audit }: Producer): void {
  api.get("/v1/me", {
    config: { access: "token", people: true },
    schema: { operationId: "getCaller", summary: "Whose token or session this is", response: { 200: callerSchema } },
    handler: async ({ caller: { name, tenant, scopes, expires_at, forge } }) => ({
      name,
      tenant,
      scopes,
      expires_at,
      forge,
    }),
  });

  api.post("/v1/tokens", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "createToken",
      summary: "Make a token. Only this answer holds its secret",
      body: tokenRequestSchema.meta({ title: "token" }),
      response: { 201: newTokenSchema },
    },
    async handler({ caller, body: { name, scopes, tenant = caller.tenant, expires_at: wanted } }, reply) {
      if (!manages(caller, tenant)) throw new Refusal(403, "only the operator makes tokens for another tenant");
      if (name === OPERATOR.name)
        throw new InputError("token: manifests would take the name operator for the operator's own");
      if (name.startsWith("forge:"))
        throw new InputError("token: manifests would take a name that starts with forge: for a forge's");
      const expires_at = expiryFor(caller, wanted);
      if (!(await tenants.names()).includes(tenant)) await tenants.change(tenant, {});
      const token = await tokens.create({ name, tenant, scopes, expires_at });
      await audit(caller, {
        action: "token.created",
        tenant,
        target: name,
        details: { id: token.id, scopes, expires_at },
      });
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
      await audit(caller, {
        action: "token.revoked",
        tenant: token.tenant,
        target: token.name,
        details: { id: token.id },
      });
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
      body: tenantSettingsSchema.partial().meta({ title: "tenant" }),
      response: { 200: tenantInfoSchema },
    },
    async handler({ caller, params, body: changes }) {
      if (changes.minimum_policy) assertEnforceableMinimum(changes.minimum_policy);
      const tenant = await tenants.change(validate(tenantSchema, params.name, "the tenant's name"), changes);
      await audit(caller, { action: "tenant.changed", tenant: tenant.name, target: tenant.name, details: changes });
      if (changes.max_slots !== undefined) await intake.setSlots(tenant);
      return tenant;
    },
  });
}

/** A token that expires cannot make one that outlives it. */
function expiryFor({ expires_at: own }: Identity, wanted: string | undefined): string | undefined {
  if (wanted === undefined) return own;
  const expiresMs = Date.parse(wanted);
  if (expiresMs <= Date.now()) throw new InputError(`token: expires_at: ${wanted} has passed`);
  if (own && expiresMs > Date.parse(own))
    throw new Refusal(403, `this token expires at ${own}, and cannot make one that lasts longer`);
  return new Date(expiresMs).toISOString();
}
