export const OWNERS = ["reviewer", "change", "repository", "environment"] as const;
export type Owner = (typeof OWNERS)[number];

export interface ReasonInfo {
  owner: Owner;
  advice: string;
}

const reviewer = (advice: string): ReasonInfo => ({ owner: "reviewer", advice });
const change = (advice: string): ReasonInfo => ({ owner: "change", advice });
const repository = (advice: string): ReasonInfo => ({ owner: "repository", advice });
const environment = (advice: string): ReasonInfo => ({ owner: "environment", advice });

/** The one catalogue behind the types, the metric labels and docs/reference/reasons.md. Codes are added, never removed. */
export const REASONS = {
  review_rejected: reviewer("Address the reviewer's reasons, then ask for a new review."),
  review_invalid: reviewer("Have the reviewer answer with exactly one complete JSON object that has a `pass` key."),
  review_missing: reviewer("Submit the change again with a reviewer's reply; the policy requires one."),
  score_low: reviewer("Improve the change, or have the reviewer give a real score between 0 and 1."),

  bootstrap_failed: change("Fix the dependencies or the build; bootstrap works on the base."),
  tests_failed: change("Fix the failing tests. The log has their output."),
  step_failed: change("Fix what the named step reports; it passes on the base."),
  tests_timed_out: change("Find out what hangs or has become slow; the base finishes in time."),
  limit_exceeded: change("Use less of the named resource; the base stays within the limit."),
  integration_missing: change("Merge the named commits into the change."),
  path_forbidden: change(
    "Undo the edits of the named paths, or have a maintainer change `paths` in the base's `.veto.yml` first.",
  ),
  tests_missing: change("Restore or enable the named tests, so that they run."),
  tests_removed: change(
    "Restore the named tests. If they should go, have a maintainer commit `allow_removed: true` under `test` in the base's `.veto.yml`.",
  ),
  tests_weakened: change("Make the base's tests pass on the new code without editing them."),
  tests_prove_nothing: change("Add a test that fails without the change and passes with it."),
  harness_changed: change(
    "Undo the edits of the test runner's settings, or have a maintainer commit them to the base first.",
  ),
  report_invalid: change("Make sure that the test command finishes and writes a complete report."),
  coverage_low: change("Add tests for the code that is not covered."),
  patch_empty: change("Submit a change that differs from its base."),
  patch_malformed: change("Create the patch again with `git diff`, and do not edit it by hand."),
  patch_unsupported: change("Send a plain unified diff between two versions, or submit a commit."),
  patch_too_large: change("Split the change into smaller ones."),
  patch_does_not_apply: change("Create the patch again from the current base."),
  patch_expectation_unmet: change("Add or remove the text that the policy asks for."),
  digest_mismatch: change("Send exactly the bytes whose digest was declared."),
  log_missing: change("Include each log that the plan requires."),
  log_invalid: change("Declare each log once, with its correct digest, and keep it within the size limit."),
  evidence_unbound: change("Produce the evidence again for this work unit and revision."),
  candidate_failed: change(
    "The worker that made the bundle reported a failure. Fix that, and submit the bundle of a successful run.",
  ),
  merge_conflict: change("Merge the base into the change, or rebase it, and resolve the conflicts in the named files."),
  results_forged: change("Remove the code that alters assertions, the test report or the runner's exit code."),
  content_missing: change(
    "Push the submodule's commit or the LFS file that the change points at, or point at another.",
  ),
  held_out_failed: change("Fix the behaviour for every input, and not only for the tests that you can see."),
  change_unchecked: change("Add a test that notices the named edit, or leave the edit out of this change."),

  base_broken: repository("Fix the base first; until then the change cannot be judged."),
  no_merge_base: repository("Choose a base that shares history with the change."),
  policy_invalid: repository(
    "Correct what the message names. The policy is `.veto.yml` as it is committed on the base; `veto init` writes one for you to commit there.",
  ),
  symptom_mismatch: repository("The command fails, but not as described: read the log, and correct the finding."),
  reproducer_unusable: repository("Give the finding a command that can start and finish in the sandbox."),
  signoff_required: repository(
    "If the items are intended, have a maintainer read them and run `veto signoff ID --why TEXT`.",
  ),
  secret_missing: repository("Store the named secret with `veto secret set`, then submit again."),
  service_failed: repository(
    "Read the service's log, and correct its `run`, `image` or `ready` in the base's `.veto.yml`.",
  ),
  failure_unconfirmed: repository(
    "The failure is probably the change's, so read the log. To let Veto rule out a flake, give the step a `select` or a longer `rerun_s`.",
  ),
  tests_unstable: repository("Make the named tests pass every time, or list them with `veto flaky add NAME`."),

  repo_unreachable: environment("Check the repository's address and the worker's git credentials, then submit again."),
  commit_missing: environment("Check the branch's name or the hash, push the commit, and then submit again."),
  checkout_mismatch: environment("Check the worker's disk and delete its cache folder, then submit again."),
  sandbox_unavailable: environment("Run `veto doctor` on the worker, then submit again."),
  toolchain_missing: environment(
    "Install that version on the workers, or name an `image` that has it, then submit again.",
  ),
  image_unavailable: environment(
    "Check the image's name, `VETO_ALLOWED_IMAGES` and the worker's registry credentials, then submit again.",
  ),
  registry_unreachable: environment(
    "Check that the worker can reach the package registry, or allow the named host in `VETO_BOOTSTRAP_HOSTS`, then submit again.",
  ),
  attempts_exhausted: environment("Look in the workers' logs for this review's id, then submit again."),
  no_worker: environment("Start a worker with those labels in `VETO_WORKER_LABELS`, then submit again."),
  internal_error: environment("Look in the logs for this review's id, then submit again."),
} as const satisfies Record<string, ReasonInfo>;

export type ReasonCode = keyof typeof REASONS;
export const REASON_CODES = Object.keys(REASONS) as [ReasonCode, ...ReasonCode[]];

/** The reasons that a policy may record as warnings. */
export const WARNABLE = [
  "path_forbidden",
  "patch_expectation_unmet",
  "harness_changed",
  "tests_removed",
  "tests_weakened",
  "tests_prove_nothing",
  "coverage_low",
  "change_unchecked",
] as const satisfies ReasonCode[];

/** The reasons that become a question to a maintainer, under a policy that asks for sign-offs. */
export const ASKABLE: readonly ReasonCode[] = [
  "harness_changed",
  "tests_removed",
  "tests_weakened",
  "tests_prove_nothing",
  "change_unchecked",
];

/** Thrown by a step that could not do its job. Its code becomes the review's reason. */
export class Fault extends Error {
  readonly code: ReasonCode;

  constructor(code: ReasonCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = "Fault";
    this.code = code;
  }
}
