import { counted, Fault, normalizeRepo, type Objection, type Step, weightOf } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { identityOf, type TestResult } from "@veto/reports";
import type { Source } from "@veto/syntax";
import type { Overlay } from "@veto/workspace";
import { unconfirmed } from "../blame/verdict.ts";
import { asCallerError } from "../caller-error.ts";
import { judgeStep } from "../steps/judge.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { logNameOf } from "../steps/names.ts";
import { forEachStep, type SandboxContext, seen } from "./check.ts";

/** Runs tests that the change's author cannot see. Nothing of them reaches the manifest but a count. */
export const heldOut = forEachStep(async (context, visible) => {
  const overlay = await fetchTests(context, visible.step);
  const step = { ...visible.step, overlay, coverage: undefined, must_pass: [], tolerate_base_failures: false };
  const hidden = await judgeStep(context, step, "held_out");
  const objections = objectionsTo(hidden, visible, context);
  return { ...seen(objections, "the held-out tests pass"), hidden: { [logNameOf("held_out", step)]: hidden.head.log } };
});

async function fetchTests(
  { review, change, overlayFrom }: SandboxContext,
  { held_out, field }: Step,
): Promise<Overlay> {
  const own = review.subject.repo ?? "";
  const { repo = own, ref = "HEAD", files = [] } = held_out ?? {};
  const isOwn = normalizeRepo(repo) === normalizeRepo(own);
  const readable = (where: string): Fault =>
    new Fault("policy_invalid", `${field}.held_out names ${where}, which the author can read: name another repo`);
  if (isOwn && ref === "HEAD") throw readable("the repository's own default branch");
  const refusal = isOwn ? undefined : await review.caller.whyNotToFetch?.(repo).catch(asCallerError);
  if (refusal) throw new Fault("policy_invalid", `${field}.held_out.repo: ${refusal}`);

  const overlay = await overlayFrom(repo, ref, matcherOf(files));
  if (overlay.edits.size === 0) throw new Fault("policy_invalid", `${field}.held_out.files matches no file at its ref`);
  const visible = await change.sources.base.read([...overlay.edits.keys()]);
  const isSame = ({ path, text }: Source): boolean => {
    const edit = overlay.edits.get(path);
    return edit !== undefined && "bytes" in edit && new TextDecoder().decode(edit.bytes) === text;
  };
  if (visible.filter(isSame).length === overlay.edits.size) throw readable("only files that the base has too");
  return overlay;
}

function objectionsTo(
  { comparison, objections }: JudgedStep,
  visible: JudgedStep,
  { rules }: SandboxContext,
): Objection[] {
  // What the visible run has shown, and the policy has excused, is not told again.
  const shown = new Set(
    [visible.comparison?.failingOnBase, visible.comparison?.removed].flatMap((tests) => tests?.map(identityOf) ?? []),
  );
  const count = (tests: TestResult[] = []): number => tests.filter((test) => !shown.has(identityOf(test))).length;
  const tests = (number: number, one: string, many: string): string =>
    counted(number, `held-out test ${one}`, `held-out tests ${many}`);
  const [failed, absent, old] = [
    count(comparison?.newlyFailing),
    count(comparison?.removed),
    count(comparison?.failingOnBase),
  ];
  if (objections.some((objection) => weightOf(objection, rules) === "rejection")) {
    const what = failed > 0 ? tests(failed, "fails", "fail") : "the run with the held-out tests fails";
    return [{ code: "held_out_failed", message: `${what}, and not on the base` }];
  }
  if (absent > 0)
    return [{ code: "held_out_failed", message: `${tests(absent, "runs", "run")} on the base and not on the change` }];
  if (objections.some(({ code }) => code === "tests_unstable")) {
    return [{ code: "tests_unstable", message: "a held-out test sometimes passes and sometimes fails on the change" }];
  }
  if (objections.some(({ code }) => code === "failure_unconfirmed"))
    return [
      unconfirmed({ code: "held_out_failed", message: "the run with the held-out tests fails, and not on the base" }),
    ];
  const isExcused = comparison && old + failed === 0 && comparison.failingOnBase.length > 0 && objections.length === 1;
  if (objections.length === 0 || isExcused) return [];
  const what = old > 0 ? tests(old, "fails", "fail") : "the run with the held-out tests fails";
  return [{ code: "base_broken", message: `${what}, and the run fails on the base too` }];
}
