import { posix } from "node:path";
import { matcherOf } from "@veto/globs";
import type { Project } from "../project.ts";
import { unquoted } from "../shell.ts";
import type { Suite } from "./parts.ts";

const USUAL = [
  ...["test", "tests", "spec", "__tests__", "__snapshots__", "__mocks__", "__fixtures__"].map(
    (name) => `**/${name}/**`,
  ),
  ...["*.test.*", "*.spec.*", "*.test-d.ts", "*.tst.ts"].map((name) => `**/${name}`),
  "**/{test,tests,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts}",
];

/** The usual globs that the project has files for, the runners' own, and whatever else the scripts name. */
export function testFilesOf(project: Project, suites: Suite[]): string[] {
  const globs: string[] = [];
  const isNew = (path: string): boolean => globs.length === 0 || !matcherOf([...globs])(path);
  const add = (glob: string): void => {
    const found = project.find([glob]);
    const covered = matcherOf([...globs]);
    if (found.some((path) => globs.length === 0 || !covered(path))) globs.push(glob);
  };
  USUAL.forEach(add);
  for (const { owner, invocation } of suites) {
    const named = invocation.targets.map((word) => posix.join(owner.folder, unquoted(word).replace(/^--\w+=/, "")));
    for (const glob of named.filter((path) => !path.startsWith(".."))) {
      // A runner that is given a folder picks the tests from it, and the rest is source.
      const found = project.find([glob]);
      const isFolder = !glob.includes("*") && !project.paths.has(glob);
      if (!isFolder || found.every(isNew)) add(glob);
    }
  }
  const all = [...new Set([...globs, ...suites.flatMap(({ invocation }) => invocation.runner.files ?? [])])];
  return all.length > 0 ? all : ["test/**"];
}
