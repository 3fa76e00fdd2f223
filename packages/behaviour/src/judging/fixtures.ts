import { posix } from "node:path";
import type { Witness } from "@veto/core";
import type { Edit } from "../program/edits.ts";
import { textOf } from "../program/edits.ts";
import type { Program } from "../program/program.ts";
import type { Tests } from "../project.ts";
import type { Trial } from "../search/trial.ts";
import { Printer } from "../values/print.ts";

/** A test's call that makes the new code read a file of the tests, which the old code left alone and no argument names. */
export function fixtureRead(
  trials: Trial[],
  program: Program,
  tests: Tests,
): { edits: Edit[]; witness: Witness } | undefined {
  for (const { scenario, runs, isRecorded } of trials) {
    if (!isRecorded || [...(runs.head?.texts ?? [])].every((text) => text.includes('"reads":[]'))) continue;
    const before = runs.base?.outcome?.reads ?? [];
    for (const path of runs.head?.outcome?.reads ?? []) {
      const { base, name } = posix.parse(path);
      if (before.includes(path) || !tests.isFixture(path) || JSON.stringify(scenario).includes(base)) continue;
      const edits = program.edits.filter((edit) => textOf(edit, "head").includes(name));
      const call = new Printer(program.project.dialect, scenario).calls();
      if (edits.length > 0)
        return { edits, witness: { call, old: "reads no file of the tests", new: `reads ${path}` } };
    }
  }
  return undefined;
}
