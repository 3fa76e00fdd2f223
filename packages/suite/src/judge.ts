import { checkCoverage } from "./checks/coverage.ts";
import { type Findings, skipped, vetoes } from "./checks/findings.ts";
import { checkPin } from "./checks/pin.ts";
import { checkProof } from "./checks/prove.ts";
import { checkTests, runHead } from "./checks/tests.ts";
import type { Judge, Judgement, Trial } from "./contract.ts";
import { BaseResults } from "./runs/base-results.ts";
import { type Control, controlOf } from "./runs/control.ts";
import { isGreen } from "./runs/suite-run.ts";

type Step = () => Promise<Findings & Pick<Judgement, "coverage">>;

export function createJudge(): Judge {
  const baseResults = new BaseResults();
  return { judge: (trial) => judge(trial, controlOf(trial, baseResults)) };
}

async function judge(trial: Trial, control: Control): Promise<Judgement> {
  const { policy } = trial;
  const head = await runHead(trial, control);
  const { check, ...evidence } = await checkTests(trial, head, control);
  const judgement: Judgement = { checks: [check], ...evidence };

  const { coverage: floors } = policy;
  const steps: Record<string, Step | false | undefined> = {
    coverage: floors && (() => checkCoverage(floors, head, control)),
    pin: policy.test.pin && (() => checkPin(trial, control)),
    prove: policy.test.prove && (() => checkProof(trial, head, control)),
  };
  // Beside old failures that a report names, a later check can still find what the change did wrong.
  const canGoOn = isGreen(head) || (head.report?.value !== undefined && !head.unexplained);
  for (const [name, step] of Object.entries(steps)) {
    if (!step) continue;
    const isOver = !canGoOn || judgement.checks.some(({ objections }) => vetoes(objections, policy));
    const { check, warnings, ...more } = isOver ? skipped(name, "an earlier check did not pass") : await step();
    judgement.checks.push(check);
    judgement.warnings.push(...warnings);
    Object.assign(judgement, more);
  }
  return judgement;
}
