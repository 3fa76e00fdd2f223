import { randomBytes } from "node:crypto";
import { groupBy, MUTANT_VARIABLE, type Mutant, withSwitches } from "@veto/syntax";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import type { Trial } from "./mutant-runs.ts";

/** With fewer, the run that shows the switches to be harmless costs what they save. */
const LEAST_MUTANTS = 3;

const newId = (): string => randomBytes(6).toString("hex");
const settingOf = (id: string): string => `export ${MUTANT_VARIABLE}=${id}\n`;

/** For the mutants that tests meet only through a build: trials that all share one tree, and so one build. */
export async function switchedTrials(
  { change }: SandboxContext,
  steps: JudgedStep[],
  mutants: Mutant[],
): Promise<Map<Mutant, Trial>> {
  const isBuiltFrom = (path: string): boolean =>
    steps.some(({ step, head }) => head.reads?.isBuiltFrom(path) ?? step.after.length > 0);
  const edits = new Map();
  const trials = new Map<Mutant, Trial>();
  // The run with none turned on gets an id like the others, so that no test can fail just because one is set.
  const off = settingOf(newId());
  for (const [path, own] of groupBy(mutants, (mutant) => [mutant.path])) {
    const [source] = isBuiltFrom(path) ? await change.sources.head.read([path]) : [];
    const byId = new Map(own.map((mutant) => [newId(), mutant]));
    const { text = "", switched = [] } = source ? await withSwitches(source, byId) : {};
    if (switched.length > 0) edits.set(path, await change.sources.head.fileWith(path, text));
    for (const [id, mutant] of byId) {
      if (switched.includes(id)) trials.set(mutant, { edits, switching: { on: settingOf(id), off } });
    }
  }
  return trials.size < LEAST_MUTANTS ? new Map() : trials;
}
