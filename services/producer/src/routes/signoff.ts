import {
  digestOf,
  type Manifest,
  type Receipt,
  receiptSchema,
  SCOPES,
  signoffRequestSchema,
  signoffsHeld,
  type Task,
  withdrawalRequestSchema,
} from "@veto/core";
import { signOff, withdrawSignoff } from "@veto/fleet";
import { encodeTime } from "ulid";
import { z } from "zod";
import { permittedSignoffs, permittedWithdrawals } from "../access/signers.ts";
import type { Producer } from "../context.ts";
import { finishedReview } from "../look-up.ts";
import { Refusal } from "../problem.ts";
import { reviewPullAgain } from "../pull-reviews.ts";
import { submit } from "../submit.ts";
import type { Api } from "./api.ts";

const params = z.object({ id: z.string() });

export function signoffRoutes(api: Api, producer: Producer): void {
  const { fleet } = producer;

  api.post("/v1/reviews/:id/signoff", {
    config: { access: "signoff", people: true, needs: ["redis", "store"], refusals: [409, 429] },
    schema: {
      operationId: "signOff",
      summary: "Sign off a review's open items, and review the same commits again",
      params,
      body: signoffRequestSchema.meta({ title: "sign-off" }),
      response: { 202: receiptSchema },
    },
    async handler({ caller, params: { id }, body }, reply) {
      const { manifest } = await finishedReview(producer, caller, id, "so there is nothing to sign off yet");
      const items = await permittedSignoffs(fleet, caller, manifest, body.items);
      const task = await signOff(fleet, manifest, { ...body, items, by: caller.name });
      reply.code(202);
      return reviewAgain(producer, manifest, { ...task, id: await idAfterSignoff(producer, manifest) });
    },
  });

  api.post("/v1/reviews/:id/withdrawal", {
    config: { access: "signoff", people: true, needs: ["redis", "store"], refusals: [409, 429] },
    schema: {
      operationId: "withdrawSignoff",
      summary: "Take back the sign-offs of a review's items, and review the same commits again",
      params,
      body: withdrawalRequestSchema.meta({ title: "withdrawal" }),
      response: { 202: receiptSchema },
    },
    async handler({ caller, params: { id }, body }, reply) {
      const { manifest } = await finishedReview(producer, caller, id, "so there is nothing to withdraw yet");
      const items = await permittedWithdrawals(fleet, caller, manifest, body.items);
      const task = await withdrawSignoff(fleet, manifest, { ...body, items, by: caller.name });
      reply.code(202);
      return reviewAgain(producer, manifest, task);
    },
  });
}

async function reviewAgain(producer: Producer, manifest: Manifest, task: Task): Promise<Receipt | undefined> {
  const ofPull = await reviewPullAgain(producer, manifest, { id: task.id, follows: task.follows }).catch(unlessClosed);
  if (ofPull) return ofPull;
  // The task is still its submitter's, whose scopes and base were checked for the first review.
  const [receipt] = await submit(
    producer,
    { tenant: manifest.tenant, name: manifest.submitter, scopes: [...SCOPES] },
    task,
  );
  return receipt;
}

/** The answer is recorded by now, so it gets its review even if the pull request has been closed. */
function unlessClosed(error: unknown): undefined {
  if (!(error instanceof Refusal && error.status === 409)) throw error;
}

/** The same sign-offs give the same ULID, so a request that is sent twice starts one review. */
async function idAfterSignoff({ fleet }: Producer, manifest: Manifest): Promise<string> {
  const held = await signoffsHeld(manifest, fleet.store().tenant(manifest.tenant).signoffs);
  const lastMs = Math.max(0, ...held.map(({ at }) => Date.parse(at)));
  return encodeTime(lastMs) + digestOf([manifest.id, held]).slice(-16).toUpperCase();
}
