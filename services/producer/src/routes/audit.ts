import { auditFilterSchema, auditPageSchema, isAboutReviews } from "@veto/core";
import { mayRead } from "../access/permit.ts";
import { manages } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { Refusal } from "../problem.ts";
import type { Api } from "./api.ts";

export function auditRoute(api: Api, { fleet }: Producer): void {
  api.get("/v1/audit", {
    config: { access: "read", people: true, needs: ["store"] },
    schema: {
      operationId: "listAudit",
      summary: "Who did what, newest first. Changes of settings need the scope admin",
      querystring: auditFilterSchema,
      response: { 200: auditPageSchema },
    },
    async handler({ caller, query: { tenant = caller.tenant, ...filter } }) {
      if (!manages(caller, tenant)) throw new Refusal(403, "only the operator reads another tenant's audit trail");
      const isAdmin = caller.scopes.includes("admin");
      const { audit } = fleet.store().tenant(tenant);
      return audit.page(filter, async (entry) => isAdmin || (isAboutReviews(entry) && mayRead(caller, entry.repo)));
    },
  });
}
