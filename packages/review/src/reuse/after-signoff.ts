import {
  assignmentSchema,
  CHECKS,
  digestOf,
  digestSchema,
  type Report,
  reportSchema,
  signoffsOn,
  stepsOf,
  weightOf,
} from "@veto/core";
import { asCallerError } from "../caller-error.ts";
import type { SandboxContext } from "../checks/check.ts";
import { Hint } from "../hint.ts";
import type { Progress } from "../progress.ts";

/**
 * Runs the checks that need a sandbox, unless an earlier review of the same commits left only questions, and one of them
 * has been answered since. A sign-off changes no fact, so that review's evidence then stands.
 */
export async function checkUnlessSignedOff(
  review: Progress,
  context: SandboxContext,
  check: () => Promise<void>,
): Promise<void> {
  const { rules, runs, handover, trusted } = context;
  const { task } = review.assignment;
  // Held-out tests come from a ref, which may have moved.
  const hasHeldOut = stepsOf(rules).some(({ held_out }) => held_out);
  if (!review.caller.hints || hasHeldOut || !(await runs.reuse.isAllowed())) return check();

  const setting = [review.subject, runs.fingerprint("head"), handover?.state, trusted?.hash, task.kind];
  const pointer = new Hint(review, ["questions", digestOf([setting, CHECKS.map(({ name }) => name)])], digestSchema);
  const earlier = await readReport(review, await pointer.get());
  if (earlier && (await isAnswered(review, earlier)) && (await refreshArtifacts(review, earlier))) {
    return takeOver(review, context, earlier);
  }
  await check();
  const weights = review.evidence.checks.flatMap(({ objections }) => objections.map((it) => weightOf(it, rules)));
  if (review.isOver || !weights.includes("question") || weights.includes("doubt")) return;
  await pointer.set(await review.blobs.put(Buffer.from(JSON.stringify(review.toReport()))));
}

async function readReport({ blobs }: Progress, digest: string | undefined): Promise<Report | undefined> {
  const bytes = digest === undefined ? undefined : await blobs.get(digest);
  return bytes && reportSchema.safeParse(JSON.parse(Buffer.from(bytes).toString())).data;
}

async function isAnswered({ caller, assignment, subject }: Progress, { checks }: Report): Promise<boolean> {
  const items = checks.flatMap(({ objections }) => objections.flatMap(({ item }) => item?.item ?? []));
  if (!caller.signoffs) return false;
  const given = await signoffsOn({ task: assignment.task, subject }, items, caller.signoffs).catch(asCallerError);
  return given.length > 0;
}

/** Storing a blob again keeps it for as long as the new manifest. False if one is gone. */
async function refreshArtifacts({ blobs }: Progress, { artifacts }: Report): Promise<boolean> {
  for (const digest of Object.values(artifacts)) {
    const bytes = await blobs.get(digest);
    if (!bytes) return false;
    await blobs.put(bytes);
  }
  return true;
}

function takeOver(review: Progress, { rules }: SandboxContext, earlier: Report): void {
  const { evidence, run } = review;
  const parts = Object.entries(earlier).filter(
    ([name]) => name !== "run" && !(name in assignmentSchema.shape) && !(name in evidence),
  );
  Object.assign(evidence, Object.fromEntries(parts));
  const done = new Set(evidence.checks.map(({ name }) => name));
  evidence.checks.push(...earlier.checks.filter(({ name }) => !done.has(name)));
  evidence.warnings = earlier.warnings;
  evidence.artifacts = { ...earlier.artifacts, ...evidence.artifacts };
  for (const tests of [evidence.tests ?? [], Object.values(evidence.step_tests ?? {})].flat())
    tests.reused = tests.total;
  const { sandbox, limits, hosts } = earlier.run;
  Object.assign(run, { sandbox, limits, hosts, commands: [], reused: stepsOf(rules).map(({ name }) => name) });
}
