import { stat } from "node:fs/promises";
import type { JsonObject } from "../python/json.ts";
import { Checkout } from "./checkout.ts";
import { skippedAudit } from "./codegraph.ts";
import { type CommandResult, runBootstrap, runTests } from "./commands.ts";
import type { ExecutorClaim } from "./executor.ts";
import type { Host } from "./host.ts";
import { checkIntegration, type Integration } from "./integration.ts";
import type { MacTask } from "./task.ts";
import { withTree } from "./tree.ts";

/** What Veto found out for itself. With no `problem`, it has no objection. */
export interface IndependentCheck {
  problem?: string | undefined;
  bootstrap?: CommandResult | undefined;
  tests?: CommandResult;
  integration?: Integration | undefined;
  codegraph?: JsonObject;
}

export async function checkIndependently(task: MacTask, claim: ExecutorClaim, host: Host): Promise<IndependentCheck> {
  const { checkout: folder } = task;
  if (claim.error) return { problem: "executor evidence is missing or unreadable" };
  if (!claim.head) return {};
  if (!folder || !(await stat(folder).catch(() => undefined))?.isDirectory()) {
    return { problem: "exact review checkout is unavailable" };
  }
  const checkout = new Checkout(folder, host);
  if (!(await checkout.commitOf(claim.head)))
    return { problem: "executor commit is not present in the review checkout" };
  if ((await checkout.commitOf("HEAD")) !== claim.head) {
    return { problem: "review checkout HEAD does not match the executor commit" };
  }
  return runChecks(task, claim, checkout, host);
}

/** All three run whatever the others find, as they do in mac. */
function runChecks(
  task: MacTask,
  { head, repo }: ExecutorClaim,
  checkout: Checkout,
  host: Host,
): Promise<IndependentCheck> {
  return withTree(checkout, head, host, async (tree, mirror) => {
    const integration = await checkIntegration(task.coordination, { checkout, mirror, head });
    const bootstrap = task.bootstrap && (await runBootstrap(task.bootstrap, tree, host));
    const tests = await runTests(task.testCommand, tree, host);
    const failed = bootstrap?.returncode || tests.returncode || integration?.status === "fail";
    const problem = failed ? "independent bootstrap, tests, or CodeGraph failed" : undefined;
    return { problem, bootstrap, tests, integration, codegraph: skippedAudit(repo.files_changed) };
  });
}
