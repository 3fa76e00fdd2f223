// Finds one review for a caller. What the caller may not read is not there.
import { type ReviewStatus, repoOf } from "@veto/core";
import { progressOf } from "@veto/fleet";
import type { StoredReview } from "@veto/store";
import { mayRead } from "./access/permit.ts";
import type { Identity } from "./access/tokens.ts";
import type { Producer } from "./context.ts";
import { notFound, Refusal } from "./problem.ts";

/** Undefined unless the review is done. */
export async function storedReview(
  { fleet }: Producer,
  caller: Identity,
  id: string,
): Promise<StoredReview | undefined> {
  const review = await fleet.service.monitor.during(["store"], fleet.store().tenant(caller.tenant).review(id));
  return review && (await mayRead(caller, repoOf(review.manifest.task))) ? review : undefined;
}

/** Redis first: a task leaves it only after its manifest is stored, so in this order one of the two has it. */
export async function reviewStatus(producer: Producer, caller: Identity, id: string): Promise<ReviewStatus> {
  const asked = producer.fleet.service.monitor.during(["redis"], statusInFlight(producer, caller.tenant, id));
  const inFlight = await asked.catch(() => undefined);
  if (inFlight && (await mayRead(caller, inFlight.summary?.repo))) return inFlight;
  const review = await storedReview(producer, caller, id);
  if (review) return { id, state: "done", manifest: review.manifest };
  // A finished review can be read with Redis down, but only Redis can say that there is none.
  await asked;
  return notFound("review");
}

/** `otherwise` ends the sentence that refuses a review in flight. */
export async function finishedReview(
  producer: Producer,
  caller: Identity,
  id: string,
  otherwise: string,
): Promise<StoredReview> {
  const review = await storedReview(producer, caller, id);
  if (review) return review;
  const { state } = await reviewStatus(producer, caller, id);
  const justStored = state === "done" && (await storedReview(producer, caller, id));
  if (justStored) return justStored;
  throw new Refusal(409, `the review is ${state}, ${otherwise}`);
}

async function statusInFlight(
  { fleet, intake }: Producer,
  tenant: string,
  id: string,
): Promise<ReviewStatus | undefined> {
  const state = await intake.stateOf(tenant, id);
  return state ? { id, state, ...(await progressOf(fleet.redis, tenant, { id, state })) } : undefined;
}
