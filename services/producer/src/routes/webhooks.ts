import { InputError, newWebhookSchema, webhookInfoSchema, webhookRequestSchema, webhooksSchema } from "@veto/core";
import { broadcast, FIRST_CURSOR, readEvents } from "@veto/fleet";
import { Endpoints, isWebhookAllowed } from "@veto/forge";
import { z } from "zod";
import { manages } from "../access/tokens.ts";
import type { Producer } from "../context.ts";
import { notFound, Refusal } from "../problem.ts";
import type { Api } from "./api.ts";

/** Each one multiplies the deliveries that Redis holds. */
const MOST_FOR_A_TENANT = 20;

export function webhookRoutes(api: Api, { fleet, audit }: Producer): void {
  const { redis, settings } = fleet;
  const endpoints = new Endpoints(fleet);

  api.post("/v1/webhooks", {
    config: { access: "admin", needs: ["redis", "store"] },
    schema: {
      operationId: "addWebhook",
      summary: "Send each of the tenant's events to an address. Only this answer holds the signing secret",
      body: webhookRequestSchema.meta({ title: "webhook" }),
      response: { 201: newWebhookSchema },
    },
    async handler({ caller, body: { url, events, tenant = caller.tenant } }, reply) {
      if (!manages(caller, tenant)) throw new Refusal(403, "only the operator adds a webhook for another tenant");
      if (!isWebhookAllowed(url, settings.allowedWebhooks)) {
        throw new InputError(`${url} is outside VETO_ALLOWED_WEBHOOKS`);
      }
      if ((await endpoints.all()).filter(({ info }) => info.tenant === tenant).length >= MOST_FOR_A_TENANT) {
        throw new InputError(`a tenant may have ${MOST_FOR_A_TENANT} webhooks; remove one first`);
      }
      const webhook = await endpoints.add(
        { tenant, url, events },
        (await readEvents(redis, tenant, FIRST_CURSOR, 0, events)).end,
      );
      // The rest of the address may hold a secret.
      await audit(caller, {
        action: "webhook.added",
        tenant,
        target: webhook.id,
        details: { host: new URL(url).host },
      });
      await broadcast(redis, "connections", {});
      reply.code(201);
      return webhook;
    },
  });

  api.get("/v1/webhooks", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "listWebhooks",
      summary: "The webhooks of the caller's tenant, or for the operator of all",
      response: { 200: webhooksSchema },
    },
    handler: async ({ caller }) => ({
      webhooks: (await endpoints.all()).map(({ info }) => info).filter(({ tenant }) => manages(caller, tenant)),
    }),
  });

  api.delete("/v1/webhooks/:id", {
    config: { access: "admin", needs: ["store"] },
    schema: {
      operationId: "removeWebhook",
      summary: "Stop sending events to an address",
      params: z.object({ id: z.string() }),
      response: { 200: webhookInfoSchema },
    },
    async handler({ caller, params: { id } }) {
      const { info } = (await endpoints.get(id)) ?? {};
      if (!info || !manages(caller, info.tenant)) return notFound("webhook");
      await endpoints.remove(info);
      await audit(caller, { action: "webhook.removed", tenant: info.tenant, target: id });
      await broadcast(redis, "connections", {});
      return info;
    },
  });
}
