import { type Objection, RERUN_S } from "@veto/core";
import { isGreen, type Run, type Runnable, type Side } from "@veto/workspace";
import { failsToCompile } from "../blame/compile-error.ts";
import { excerptOf } from "../blame/excerpt.ts";
import { outageIn, refusalOf } from "../blame/outage.ts";
import { budgetOf, type Plan, repeatOne, untilItPasses, untilSure, type Verdict } from "../blame/repeats.ts";
import { blame, unconfirmed, whatHappened } from "../blame/verdict.ts";
import { isBeingReplaced, misfit } from "../handover.ts";
import { passing, type SandboxContext, type Seen, seen } from "./check.ts";

/** A longer outage ends the attempt, and the fleet tries again after a while. */
const RETRIES_IN_OUTAGE = 2;

/** The latest run on each side. */
interface Installs {
  head: Run;
  base?: Run | undefined;
}

/** The change is blamed for a failure only once the base has passed the same install, here and now. */
export async function bootstrap(context: SandboxContext): Promise<Seen> {
  const { rules, runs } = context;
  const first = await runs.bootstrap("head");
  if (!first || !rules.bootstrap) return passing("bootstrap passed earlier on the same inputs");
  if (isGreen(first)) return { ...passing("bootstrap passes"), attachments: { bootstrap_log: first.log } };

  const step = { ...rules.bootstrap, name: "bootstrap" };
  const installs: Installs = { head: first };
  if (isBeingReplaced(context, step.name) && !findOutage(step, installs))
    return { ...misfit(context, "bootstrap"), attachments: { bootstrap_log: first.log } };
  const verdict = await installAgain(context, step, installs);
  const attachments = { bootstrap_log: installs.head.log, base_bootstrap_log: installs.base?.log };
  if (verdict === "flaky" || verdict === "unstable") {
    const message = `bootstrap ${whatHappened(step, first, rules)}, and passed when it ran again`;
    return { ...passing("bootstrap passes"), warnings: [{ code: "bootstrap_flaky", message }], attachments };
  }
  return { ...seen([objectionTo(context, step, installs, verdict)]), attachments, halts: true };
}

async function installAgain({ runs, change }: SandboxContext, step: Runnable, installs: Installs): Promise<Verdict> {
  // If both sides have the same inputs, the control makes the very layer that the change needs.
  const passes = async (side: Side): Promise<boolean> => {
    const run = await runs.bootstrap(side, { fresh: side === "base" });
    if (run) installs[side] = run;
    return !run || isGreen(run);
  };
  const sure = untilSure(budgetOf(RERUN_S));
  const plan: Plan = (side, suspect) => {
    if (suspect.head.passed > 0) return false;
    const hasControl = !suspect.base || installs.base !== undefined;
    if (hasControl && findOutage(step, installs)) return untilItPasses(RETRIES_IN_OUTAGE)(side, suspect);
    return suspect.base?.failed === 0 && sure(side, suspect);
  };
  const isCompileError = await failsToCompile(change, installs.head, undefined);
  return repeatOne(passes, plan, { isCompileError, ...(!runs.hasBase && { base: undefined }) });
}

function findOutage({ network }: Runnable, { head, base }: Installs): string | undefined {
  if (!network) return undefined;
  if (base && isGreen(base)) return outageIn(head, base.hosts?.reached ?? []);
  return outageIn(base ?? head);
}

function objectionTo(
  { review, rules }: SandboxContext,
  step: Runnable,
  installs: Installs,
  verdict: Verdict,
): Objection {
  const { head, base } = installs;
  const outage = findOutage(step, installs);
  if (outage) {
    const message = `bootstrap ${whatHappened(step, head, rules)}, and ${outage}`;
    return { code: "registry_unreachable", message, step: step.name, excerpt: excerptOf(head.log) };
  }
  const objection = blame(step, head, base, rules);
  if (head.hosts?.refused.length) objection.message += `; ${refusalOf(head.hosts.refused)}`;
  if (review.assignment.task.kind === "finding") return { ...objection, code: "reproducer_unusable" };
  return verdict === "unconfirmed" ? unconfirmed(objection) : objection;
}
