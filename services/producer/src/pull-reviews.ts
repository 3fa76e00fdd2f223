import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Manifest, Receipt } from "@veto/core";
import { broadcast, watchKeysOf } from "@veto/fleet";
import { findReviewedPull, watchKey } from "@veto/forge";
import type { Producer } from "./context.ts";
import { Refusal } from "./problem.ts";

const WAIT = { longestMs: 15_000, pauseMs: 100 };

/**
 * Has the forge service review a pull request again, on its base as it is now, so that the status and the comment follow.
 * Undefined if the review is no watched pull request's, or the service does not answer: then the caller submits it.
 */
export async function reviewPullAgain(
  { fleet, intake }: Producer,
  manifest: Manifest,
  { id = randomUUID(), follows }: { id?: string | undefined; follows?: string | undefined } = {},
): Promise<Receipt | undefined> {
  const { watch, number } = (await findReviewedPull(fleet, manifest)) ?? {};
  if (!watch) return undefined;
  const { lease, state } = watchKeysOf(watchKey(watch));
  if (!(await fleet.redis.exists(lease))) return undefined;
  if (!(await fleet.redis.hexists(state, `pull:${number}`))) throw new Refusal(409, "the pull request is closed");
  async function findReceipt(): Promise<Receipt | undefined> {
    const inFlight = await intake.stateOf(manifest.tenant, id);
    if (inFlight) return { id, state: inFlight };
    return (await fleet.store().tenant(manifest.tenant).review(id)) && { id, state: "done" };
  }

  let receipt = await findReceipt();
  const hint = { forge: watch.forge, repository: watch.repository, pull: number, reviewAs: id, follows };
  if (!receipt) await broadcast(fleet.redis, "hints", hint);
  for (const deadline = Date.now() + WAIT.longestMs; !receipt && Date.now() < deadline; receipt = await findReceipt()) {
    await sleep(WAIT.pauseMs);
  }
  return receipt;
}
