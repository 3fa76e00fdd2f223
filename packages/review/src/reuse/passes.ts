// A test file's record of passes, which shows that it is steady, so that its failure needs fewer reruns.
import { entryAt, type Tree } from "@veto/git";
import { isGreen, type Run } from "@veto/workspace";
import { z } from "zod";
import { Hint } from "../hint.ts";
import type { Review } from "../options.ts";

/** By test file: its blob, and how often that has run and passed along the base's history since it last failed. */
export type Passes = Map<string, [blob: string, count: number]>;

/** The record after a run of `files`. The `hidden` ones did not run. */
export function countPasses(
  earlier: Passes | undefined,
  run: Run,
  tree: Tree,
  { files, hidden = [] }: { files: Iterable<string>; hidden?: readonly string[] },
): Passes {
  const tests = [...(run.report?.value?.values() ?? [])];
  const failing = new Set(tests.filter(({ failed, flaky }) => failed > 0 || flaky).map(({ file }) => file));
  const passes: Passes = new Map();
  if (failing.has(undefined) || (!isGreen(run) && failing.size === 0)) return passes;
  const isHidden = new Set(hidden);
  for (const file of new Set([...files, ...tests.flatMap(({ file }) => file ?? [])])) {
    const blob = entryAt(tree, file)?.hash;
    if (blob === undefined || failing.has(file)) continue;
    passes.set(file, [blob, passesOfFile(earlier, file, blob) + Number(!isHidden.has(file))]);
  }
  return passes;
}

export function passesOfFile(passes: Passes | undefined, file: string, blob: string | undefined): number {
  const [recorded, count = 0] = passes?.get(file) ?? [];
  return recorded === blob ? count : 0;
}

/** Changes that land have passed, so the record hears of few flakes. Any review that sees one voids it for a while. */
export function flakeMark(review: Review, step: string, file: string): Hint<true> {
  return new Hint(review, ["flaked", step, file], z.literal(true));
}
