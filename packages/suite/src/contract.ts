import type { Check, CoverageSummary, Policy, StepPolicy, TestSummary, Warning } from "@veto/core";
import type { Command, Execution, Sandbox } from "@veto/sandbox";

/** `base` is the merge base. */
export type Side = "base" | "head";

/** A path that differs between the two sides. A rename has both names, an addition no `from`, a deletion no `to`. */
export interface ChangedPath {
  from?: string;
  to?: string;
}

/** The two trees of a review, as git holds them. */
export interface Trees {
  /** False for a root commit, which has no control and owns its failures. */
  hasBase: boolean;
  changes: ChangedPath[];
  /** The content of a file, or the target of a link. */
  read(side: Side, path: string): Promise<Buffer | undefined>;
}

/** What a review lends to the judge of its tests. The head's bootstrap has already passed. */
export interface Trial extends Trees {
  policy: Policy & { test: StepPolicy };
  /** Equal for two trials whose base would run alike: tenant, repository, merge base, policy, toolchain and layer. */
  baseKey: string;
  /** A fresh, bootstrapped tree of one side, which the caller disposes of. */
  open(side: Side): Promise<Sandbox | { bootstrapFailed: string }>;
  /** Makes those paths of a workspace what they are on `side`: written, or removed where that side lacks them. */
  transplant(workspace: Sandbox, side: Side, paths: string[]): Promise<void>;
  /** Runs `test.run` under the policy's limits, and records it in the manifest. `step` is `tests`, `pin` or `prove`. */
  run(workspace: Sandbox, label: { step: string; side: Side }, options?: Pick<Command, "capture">): Promise<Execution>;
  /** Stores a blob under that name in the manifest's `artifacts`. */
  attach(name: string, bytes: Uint8Array): Promise<void>;
  /** Says whether the base's result was found or had to be made. */
  onBaseResult(hit: boolean): void;
  signal: AbortSignal;
}

export interface Judgement {
  /** `tests` first, then those of `coverage`, `pin` and `prove` that the policy asks for. */
  checks: Check[];
  warnings: Warning[];
  tests?: TestSummary;
  coverage?: CoverageSummary;
}

/** One to a worker, since it keeps the base's results for ten minutes. */
export interface Judge {
  judge(trial: Trial): Promise<Judgement>;
}
