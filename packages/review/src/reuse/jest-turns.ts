// jest runs one test file after another in each process. This gives each turn a process of its own in the trace.
import { posix } from "node:path";
import type { Touch, TracedProcess } from "@veto/sandbox";
import type { TestProcess } from "./test-processes.ts";

interface Span {
  from: number;
  to: number;
}

type Turn = Span & { file: string; process: TracedProcess };

const CACHE = /^\/tmp\/jest_\w+(?:\/|$)/;
const INDEX = /^\/tmp\/jest_\w+\/haste-map-/;
/** Named after the file that was transformed. */
const TRANSFORMED = /^\/tmp\/jest_\w+\/jest-transform-cache-[^/]+\/\w+\/(\w*)_[0-9a-f]+$/;
const SCRIPT = /^(?!\/|.*(?:node_modules|__mocks__)\/).*\.[cm]?[jt]sx?$/;

const isIn = ({ from, to }: Span, at: number): boolean => at >= from && at <= to;

/** Undefined unless jest ran these test files. A module that a turn has loaded is no longer the real process's. */
export function splitJestTurns(
  processes: TracedProcess[],
  testFiles: ReadonlySet<string>,
): { processes: TracedProcess[]; tests: TestProcess[] } | undefined {
  // It first reads every source for its index, which decides no test.
  const indexing = processes.flatMap(({ touched }) =>
    [...touched].flatMap(([path, { wrote, times }]) => (wrote && INDEX.test(path) ? spanOf(times) : [])),
  );
  if (indexing.length === 0) return undefined;
  const copies = new Map<TracedProcess, { process: TracedProcess; turns: Turn[] }>();
  for (const real of processes) {
    const above = real.parent && copies.get(real.parent);
    const parent = turnAt(above?.turns ?? [], real.startedAt)?.process ?? above?.process;
    const process = { ...real, parent, touched: new Map<string, Touch>() };
    const turns = turnsOf(real, process, testFiles);
    divide(real, process, turns, { indexing, testFiles });
    copies.set(real, { process, turns });
  }
  const all = [...copies.values()];
  return {
    processes: all.flatMap(({ process, turns }) => [process, ...turns.map((turn) => turn.process)]),
    tests: all.flatMap(({ turns }) => turns.map(({ process, file }) => ({ process, files: [file] }))),
  };
}

function spanOf(times: number[]): Span {
  return { from: times[0] ?? 0, to: times.at(-1) ?? 0 };
}

/**
 * A turn starts when jest looks for the file's snapshots, and ends when it opens the next test file. What it loads in
 * between, such as the environment, it may keep for later turns.
 */
function turnsOf({ touched, endedAt }: TracedProcess, parent: TracedProcess, files: ReadonlySet<string>): Turn[] {
  const starts = [...touched].flatMap(([path, { times }]) => {
    const file = path.replace(/(^|\/)__snapshots__\/([^/]+)\.snap$/, "$1$2");
    const isRun = file !== path && files.has(file) && touched.get(file)?.use === "opened";
    return isRun ? { file, from: times[0] ?? 0 } : [];
  });
  return starts
    .sort((one, other) => one.from - other.from)
    .map(({ file, from }, index) => {
      const next = starts[index + 1];
      const nextAt = next && (touched.get(next.file)?.times.find((at) => at > from && at < next.from) ?? next.from);
      const to = nextAt === undefined ? endedAt : nextAt - 1;
      return {
        file,
        from,
        to,
        process: { ...parent, parent, args: [], startedAt: from, endedAt: to, touched: new Map() },
      };
    });
}

/** `turns` are in order. */
function turnAt(turns: Turn[], at: number): Turn | undefined {
  let [low, high] = [0, turns.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((turns[middle]?.to ?? 0) < at) low = middle + 1;
    else high = middle;
  }
  const turn = turns[low];
  return turn && isIn(turn, at) ? turn : undefined;
}

/** Each turn gets what it touched. The process keeps all but the modules, since it may remember the rest. */
function divide(
  { touched }: TracedProcess,
  process: TracedProcess,
  turns: Turn[],
  { indexing, testFiles }: { indexing: Span[]; testFiles: ReadonlySet<string> },
): void {
  const transformed = new Set([...touched.keys()].flatMap((path) => TRANSFORMED.exec(path)?.[1] ?? []));
  const isModule = (path: string): boolean =>
    path.endsWith(".snap") || (SCRIPT.test(path) && transformed.has(posix.parse(path).name.replace(/\W/g, "")));
  for (const [path, touch] of touched) {
    if (CACHE.test(path)) continue;
    const byOwner = new Map<TracedProcess, number[]>();
    const give = (owner: TracedProcess, at: number): void => {
      const times = byOwner.get(owner) ?? [];
      if (times.push(at) === 1) byOwner.set(owner, times);
    };
    const isOfTurns = !touch.wrote && isModule(path);
    for (const at of touch.times) {
      const turn = turnAt(turns, at);
      if (turn) give(turn.process, at);
      const isIndexed = SCRIPT.test(path) && indexing.some((span) => isIn(span, at));
      const isStarting = turns.length > 0 && testFiles.has(path);
      if (turn ? !isOfTurns && !path.startsWith("/") : !isIndexed && !isStarting) give(process, at);
    }
    for (const [owner, times] of byOwner) {
      const isOwn = (at: number): boolean => (turnAt(turns, at)?.process ?? process) === owner;
      owner.touched.set(path, { ...touch, times, listedAt: touch.listedAt.filter(isOwn) });
    }
  }
}
