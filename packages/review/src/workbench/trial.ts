import { digestOf } from "@veto/core";
import type { Side, Trial } from "@veto/suite";
import { type Comparison, type Snapshot, treesOf } from "../repository/comparison.ts";
import type { Review } from "../review.ts";
import { transplant } from "./transplant.ts";
import type { Workbench } from "./workbench.ts";

/** What the judge of the tests may do with a change. */
export function trialOf(review: Review, workbench: Workbench, comparison: Comparison, policy: Trial["policy"]): Trial {
  const { mirror, base, before, head } = comparison;
  const { runner } = workbench;
  const snapshotAt = (side: Side): Snapshot => {
    if (side === "head") return head;
    if (!base) throw new Error("a root commit has no base to run");
    return base;
  };
  return {
    ...treesOf(comparison),
    policy,
    // The mirror's folder stands for the tenant and the repository. The rest also decides the base's layer.
    baseKey: digestOf([mirror.folder, base?.commit.hash, policy, runner.sandbox.toolchain]),
    open: (side) => {
      review.enter(side === "base" ? "control" : "tests");
      return workbench.open(snapshotAt(side), side);
    },
    transplant: (workspace, side, paths) => transplant(mirror, side === "head" ? head.tree : before, workspace, paths),
    run: (workspace, label, options) =>
      runner.run(workspace, label, { ...options, run: policy.test.run, timeoutMs: policy.test.timeout_s * 1000 }),
    attach: (name, bytes) => review.attach(name, bytes),
    onBaseResult: (hit) => review.worker.options.onCache?.("base_result", hit),
    signal: review.signal ?? new AbortController().signal,
  };
}
