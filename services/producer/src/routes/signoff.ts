import { giveSignoff, NothingToSignOff, receiptSchema, SCOPES, signoffRequestSchema } from "@veto/core";
import { z } from "zod";
import type { Producer } from "../context.ts";
import { notFound } from "../problem.ts";
import { submit } from "../submit.ts";
import type { Api } from "./api.ts";

export function signoffRoute(api: Api, producer: Producer): void {
  const { fleet, intake } = producer;
  api.post("/v1/reviews/:id/signoff", {
    config: { access: "signoff", needs: ["redis", "store"], refusals: [409, 429] },
    schema: {
      operationId: "signOff",
      summary: "Sign off a review's open items, and review the same commits again",
      params: z.object({ id: z.string() }),
      body: signoffRequestSchema.meta({ title: "sign-off" }),
      response: { 202: receiptSchema },
    },
    async handler({ caller: { tenant, name: by }, params: { id }, body }, reply) {
      const state = await intake.stateOf(tenant, id);
      if (state) throw new NothingToSignOff(`there is nothing to sign off: the review is still ${state}`);
      const store = fleet.store().tenant(tenant);
      const { manifest } = (await store.review(id)) ?? notFound("review");
      const task = await giveSignoff(manifest, { ...body, by }, store.signoffs);
      fleet.service.log.info({ id, tenant, by }, "signed off");
      // The task is still its submitter's, whose scopes and base were checked for the first review.
      const [receipt] = await submit(producer, { tenant, name: manifest.submitter, scopes: [...SCOPES] }, task);
      reply.code(202);
      return receipt;
    },
  });
}
