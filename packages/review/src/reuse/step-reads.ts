import type { Tree } from "@veto/git";
import { Changes, type Reads, type StepReads } from "@veto/workspace";
import { type Needed, thoseThatReach } from "./builds.ts";
import { isUnaffected } from "./choose.ts";
import { allReads, type Inputs } from "./inputs.ts";
import type { Result } from "./store.ts";

const inputsOf = (needed: Needed): Inputs[] => needed.flatMap(([, { inputs }]) => inputs ?? []);
const isOpenedIn = (reads: Reads[], path: string): boolean => reads.some(({ opened }) => opened.has(path));

/** What checks may ask of a step's inputs, and of those of the steps that it needs. Undefined unless all are known. */
export function describeReads(tree: Tree, result: Result, needed: Needed): StepReads | undefined {
  const [own, builds] = [result.inputs, inputsOf(needed)];
  if (!own || builds.length < needed.length) return undefined;
  const outsideTests = [own.shared, own.runner, ...builds.flatMap(allReads)];
  let reaching: Reads[] | undefined;
  const isBuiltFrom = (path: string): boolean => {
    reaching ??= inputsOf(thoseThatReach(result, needed)).flatMap(allReads);
    return isOpenedIn(reaching, path);
  };
  const isOpenedForAll = (path: string): boolean => isOpenedIn([own.shared, own.runner], path) || isBuiltFrom(path);
  let byPath: Map<string, string[]> | undefined;
  const testsOpening = (path: string): string[] => {
    byPath ??= indexTests(own);
    return byPath.get(path) ?? [];
  };
  return {
    opened: (path) => isOpenedIn(outsideTests, path) || testsOpening(path).length > 0,
    isBuiltFrom,
    wouldNotice(edits) {
      const changes = new Changes().addEdits(tree, edits);
      return ![own, ...builds].every((inputs) => isUnaffected(inputs, changes));
    },
    testsOpening: (path) => (own.tests.size === 0 || isOpenedForAll(path) ? undefined : testsOpening(path)),
  };
}

function indexTests({ tests }: Inputs): Map<string, string[]> {
  const byPath = new Map<string, string[]>();
  for (const [file, { opened }] of tests) {
    for (const path of opened) {
      const files = byPath.get(path) ?? [];
      if (files.push(file) === 1) byPath.set(path, files);
    }
  }
  return byPath;
}
