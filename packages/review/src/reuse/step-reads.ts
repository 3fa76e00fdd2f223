import type { Tree } from "@veto/git";
import { Changes, type StepReads } from "@veto/workspace";
import { allReads, type Inputs } from "./attribute.ts";
import { isUnaffected } from "./choose.ts";

/** What checks may ask of a step's inputs, and of those of the steps that it needs. */
export function describeReads(tree: Tree, own: Inputs, needed: Inputs[]): StepReads {
  const common = [own.shared, own.runner, ...needed.flatMap(allReads)];
  const isOpenedForAll = (path: string): boolean => common.some(({ opened }) => opened.has(path));
  let byPath: Map<string, string[]> | undefined;
  const testsOpening = (path: string): string[] => {
    byPath ??= indexTests(own);
    return byPath.get(path) ?? [];
  };
  return {
    opened: (path) => isOpenedForAll(path) || testsOpening(path).length > 0,
    wouldNotice(edits) {
      const changes = new Changes().addEdits(tree, edits);
      return ![own, ...needed].every((inputs) => isUnaffected(inputs, changes));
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
