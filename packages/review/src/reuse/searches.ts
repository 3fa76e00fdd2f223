// In its search for tests, a runner asks of each file whether it is a folder, with the same call that gives a size.
import type { Touch, TracedProcess } from "@veto/sandbox";
import { parentOf } from "@veto/workspace";

const PROSE = /\.(?:md|rst|adoc)$/i;
const PYTHON_TEST = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const SCRIPT_IN_TREE = /^[^/].*\.[cm]?[jt]s$/;

type IsSearched = (path: string, touch: Touch) => boolean;

/** What a process touched, with the files that only its search asked about as merely looked at. */
export function withoutSearch(process: TracedProcess): Map<string, Touch> {
  const isSearched = pytestSearch(process) ?? nodeSearch(process);
  if (!isSearched) return process.touched;
  const lookedAt = ([path, touch]: [string, Touch]): [string, Touch] => [
    path,
    touch.use === "measured" && isSearched(path, touch) ? { ...touch, use: "looked" } : touch,
  ];
  return new Map(Array.from(process.touched, lookedAt));
}

/** pytest runs the project's code in the same process, so this holds only for prose, and before any test has loaded. */
function pytestSearch({ args, touched }: TracedProcess): IsSearched | undefined {
  if (!args.slice(0, 3).some((word) => /(?:^|\/)py\.?test$/.test(word))) return undefined;
  let firstTestAt = Number.POSITIVE_INFINITY;
  for (const [path, { openedAt }] of touched) {
    if (openedAt !== undefined && PYTHON_TEST.test(path)) firstTestAt = Math.min(firstTestAt, openedAt);
  }
  return (path, { times }) => PROSE.test(path) && times.every((at) => at < firstTestAt);
}

function nodeSearch(process: TracedProcess): IsSearched | undefined {
  const wasListed = (path: string): boolean => Boolean(process.touched.get(parentOf(path))?.listedAt.length);
  return isNodeRunner(process) ? wasListed : undefined;
}

/** Whether this is `node --test`, and has left all of the project's code to its children. */
export function isNodeRunner({ args: [program = "", ...args], touched }: TracedProcess): boolean {
  if (!/(?:^|\/)node$/.test(program) || !args.includes("--test")) return false;
  return ![...touched].some(([path, { use }]) => use === "opened" && SCRIPT_IN_TREE.test(path));
}

/**
 * vitest searches for the tests of all its projects at once, and opens no file meanwhile. The result takes the times at
 * which it listed a folder, and keeps one for each such stretch.
 */
export function oncePerSearch({ touched }: TracedProcess): (times: number[]) => number[] {
  const events = [...touched.values()].flatMap(({ openedAt, listedAt }) =>
    openedAt === undefined ? listedAt.map((at) => ({ at, isOpening: false })) : [{ at: openedAt, isOpening: true }],
  );
  const stretchAt = new Map<number, number>();
  let stretch = 0;
  for (const { at, isOpening } of events.sort((one, other) => one.at - other.at)) {
    if (isOpening) stretch += 1;
    else stretchAt.set(at, stretch);
  }
  const stretchOf = (at = 0): number => stretchAt.get(at) ?? -at;
  return (times) => times.filter((at, index) => index === 0 || stretchOf(at) !== stretchOf(times[index - 1]));
}
