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
import { tenantChangesSchema } from "../access/tenants.ts";
import { manages, OPERATOR } from "../access/tokens.ts";
import { notFound, Refusal } from "../problem.ts";
import type { Route } from "./route.ts";

export const TEAM_ROUTES: Route[] = [
  {
    name: "getCaller",
    method: "GET",
    path: "/v1/me",
    summary: "Whose token this is",
    access: "token",
    needs: [],
    answer: callerSchema,
    handle: async ({ caller: { name, tenant, scopes } }) => ({ name, tenant, scopes }),
  },
  {
    name: "createToken",
    method: "POST",
    path: "/v1/tokens",
    summary: "Make a token. Only this answer holds its secret",
    access: "admin",
    needs: ["store"],
    body: tokenRequestSchema,
    status: 201,
    answer: newTokenSchema,
    async handle({ producer, caller, body }) {
      const { name, scopes, tenant = caller.tenant } = validate(tokenRequestSchema, body, "token");
      if (!manages(caller, tenant)) throw new Refusal(403, "only the operator makes tokens for another tenant");
      if (name === OPERATOR.name)
        throw new InputError("token: manifests would take the name operator for the operator's own");
      if (!(await producer.tenants.names()).includes(tenant)) await producer.tenants.change(tenant, {});
      const token = await producer.tokens.create({ name, tenant, scopes });
      producer.fleet.service.log.info({ token_id: token.id, tenant, scopes, by: caller.name }, "a token was made");
      return token;
    },
  },
  {
    name: "listTokens",
    method: "GET",
    path: "/v1/tokens",
    summary: "The tokens of the caller's tenant, or for the operator of all",
    access: "admin",
    needs: ["store"],
    answer: tokensSchema,
    handle: async ({ producer, caller }) => ({ tokens: await producer.tokens.list(caller) }),
  },
  {
    name: "revokeToken",
    method: "DELETE",
    path: "/v1/tokens/:id",
    summary: "Revoke a token",
    access: "admin",
    needs: ["store"],
    answer: tokenInfoSchema,
    async handle({ producer, caller, parameter }) {
      const token = (await producer.tokens.revoke(caller, parameter)) ?? notFound("token");
      producer.fleet.service.log.info(
        { token_id: token.id, tenant: token.tenant, by: caller.name },
        "a token was revoked",
      );
      return token;
    },
  },
  {
    name: "listTenants",
    method: "GET",
    path: "/v1/tenants",
    summary: "The settings of the caller's tenant, or for the operator of all",
    access: "admin",
    needs: ["store"],
    answer: tenantsSchema,
    async handle({ producer: { tenants }, caller }) {
      const names = caller.operator ? await tenants.names() : [caller.tenant];
      return { tenants: await Promise.all(names.map((name) => tenants.get(name))) };
    },
  },
  {
    name: "setTenant",
    method: "PUT",
    path: "/v1/tenants/:name",
    summary: "Create a tenant, or change the given settings",
    access: "operator",
    needs: ["store"],
    body: tenantChangesSchema,
    answer: tenantInfoSchema,
    async handle({ producer, parameter, body }) {
      const changes = validate(tenantChangesSchema, body, "tenant");
      const tenant = await producer.tenants.change(validate(tenantSchema, parameter, "the tenant's name"), changes);
      producer.fleet.service.log.info({ tenant: tenant.name, changes }, "a tenant was changed");
      return tenant;
    },
  },
];
