import { LiveReview } from "@veto/fleet";
import { expect, onTestFinished } from "vitest";
import { GOOD_BRANCH } from "./history.ts";
import { history, seeder, team } from "./world.ts";

/** A review that runs `test` until the test ends. */
export async function runningReview(test) {
  const repo = history.repo.path;
  const tenant = await team({ scopes: ["admin"], repos: [repo] });
  const task = {
    id: "slow",
    kind: "commit",
    repo,
    head: GOOD_BRANCH,
    commands: { test },
    labels: { title: "Slow work" },
  };
  await tenant.client.submit([task]);
  onTestFinished(() => tenant.client.cancel("slow"));
  await expect.poll(async () => (await tenant.client.get("slow")).step).toBe("test");
  return tenant;
}

/** Publishes what a worker would, after an attempt that the environment ended. */
export async function reportFault(tenant) {
  const live = new LiveReview(seeder.redis, { tenant, id: "slow" }, { worker: "builder-2", attempt: 2 });
  live.noteFault("repo_unreachable", "fatal: unable to access the repository\nConnection refused");
  live.update({ stage: "tests", step: "test", side: "base", unconfirmed: "the test adds fails" });
  await live.end({ again: true });
}
