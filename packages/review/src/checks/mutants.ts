import { counted, type Strength } from "@veto/core";
import { itemsFor } from "../account/findings.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { isInDoubt, judgeCode } from "../strength/judge-code.ts";
import { type SandboxContext, type Seen, seen, skipped } from "./check.ts";

/** Finds the changed code that no test runs, and breaks the rest on purpose to see whether a test notices. */
export async function mutants(context: SandboxContext, steps: JudgedStep[]): Promise<Seen> {
  if (isInDoubt(context)) return skipped("an earlier check was inconclusive");
  const { questions, strength } = await judgeCode(context, steps);
  const { objections, asked } = await itemsFor(context.change, questions);
  return { ...seen(objections, describe(strength)), asked, evidence: { strength } };
}

function describe({ mutants, caught, unbuilt, left }: Strength): string {
  if (mutants + unbuilt + left === 0) return "the change has no code that needs a mutant";
  const untried = unbuilt + left > 0 ? `, and ${unbuilt + left} more could not be tried` : "";
  return `the tests catch ${caught} of ${counted(mutants, "mutant", "mutants")}${untried}`;
}
