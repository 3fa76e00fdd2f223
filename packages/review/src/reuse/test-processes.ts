// Finds the processes of a trace that each ran one test file.
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { SANDBOX_TREE, type TracedProcess } from "@veto/sandbox";
import { foldersAbove, parentOf } from "@veto/workspace";

export interface TestProcess {
  process: TracedProcess;
  /** More than one only where a test file loads another. */
  files: string[];
  /** Under vitest: for each copy of a module that it was handed, the files that the runner may have made it from. */
  modules?: Map<string, string[]>;
  /** It was handed a module whose file is not known. */
  isOpaque?: boolean;
}

/** vitest hands a worker each transformed module in a temporary file, named after the SHA-1 of the module's id. */
const MODULE_COPY = /^\/tmp\/.+\/([0-9a-f]{40})$/;
const ID_ENDINGS = ["", "?raw", "?url", "?inline"];
const MARKS_ROOT = /^(?!\/|.*node_modules\/)(?:.*\/)?(?:package\.json|vite(?:st)?\.[^/]+)$/;

export function* ancestorsOf({ parent }: TracedProcess): Generator<TracedProcess> {
  for (let ancestor = parent; ancestor; ancestor = ancestor.parent) yield ancestor;
}

/** Those that were started with a test file's name, as under `node --test`, and that are not themselves its runner. */
export function findNamedTests(processes: TracedProcess[], isTestFile: (path: string) => boolean): TestProcess[] {
  const opened = new Set(
    processes.flatMap(({ touched }) => [...touched].flatMap(([path, { use }]) => (use === "opened" ? path : []))),
  );
  const filesNamedTo = (process: TracedProcess): string[] =>
    process.args.map((word) => inTree(process, word)).filter((path) => opened.has(path) && isTestFile(path));
  const named = new Map(processes.map((process) => [process, filesNamedTo(process)]));
  const asSets = new Map(Array.from(named, ([process, files]) => [process, new Set(files)]));
  const runners = new Set<TracedProcess>();
  for (const [process, files] of named) {
    const file = files.at(-1) ?? "";
    for (const ancestor of ancestorsOf(process)) {
      const given = asSets.get(ancestor);
      // With only that one file, it may be the test itself, which has started a copy of itself.
      if (given?.has(file) && (given.size > 1 || ancestor.args.includes("--test"))) runners.add(ancestor);
    }
  }
  return processes.flatMap((process) => {
    const file = named.get(process)?.at(-1);
    return file === undefined || runners.has(process) ? [] : { process, files: [file] };
  });
}

function inTree({ folder }: TracedProcess, word: string): string {
  return posix.relative(SANDBOX_TREE, posix.resolve(folder, word));
}

/** vitest's workers in its default pool. `testFiles` are those that its report names. */
export function findVitestWorkers(processes: TracedProcess[], testFiles: ReadonlySet<string>): TestProcess[] {
  const filesByHash = new Map<TracedProcess, Map<string, string[]>>();
  return processes.flatMap((process) => {
    const { parent, touched } = process;
    const copies = [...touched.keys()].filter((path) => MODULE_COPY.test(path) && parent?.touched.get(path)?.wrote);
    if (!parent || copies.length === 0) return [];
    const known = filesByHash.get(parent) ?? hashIds(parent);
    filesByHash.set(parent, known);
    const modules = new Map(copies.map((copy) => [copy, known.get(posix.basename(copy)) ?? []]));
    const files = [...new Set([...modules.values()].flat())].filter((file) => testFiles.has(file));
    const isOpaque = [...modules.values()].some((sources) => sources.length === 0);
    return files.length > 0 ? { process, files, modules, isOpaque } : [];
  });
}

/** Whether this is a vitest that found nothing to run, as when all the test files of its package are left out. */
export function isIdleVitest({ touched }: TracedProcess, testFiles: ReadonlySet<string>): boolean {
  const paths = [...touched.keys()];
  return paths.some((path) => path.endsWith("/vitest/vitest.mjs")) && !paths.some((path) => testFiles.has(path));
}

/** A module's id is its whole path. Before vitest 4 it can also start at the project's root, or at `/@fs`. */
function hashIds(process: TracedProcess): Map<string, string[]> {
  const opened = [...process.touched].flatMap(([path, { use }]) => (use === "opened" ? path : []));
  const marked = opened.filter((path) => MARKS_ROOT.test(path)).map(parentOf);
  const roots = new Set([inTree(process, "."), ...marked]);
  const files = new Map<string, string[]>();
  for (const path of opened.filter((it) => !it.startsWith("/"))) {
    const above = [...foldersAbove(path)].filter((folder) => roots.has(folder));
    const fromRoots = above.map((root) => `/${path}`.slice(root === "" ? 0 : root.length + 1));
    const aliases = path.endsWith("/vite/dist/client/env.mjs") ? ["/@vite/env"] : [];
    for (const id of [`${SANDBOX_TREE}/${path}`, `/@fs${SANDBOX_TREE}/${path}`, ...fromRoots, ...aliases]) {
      for (const ending of ID_ENDINGS) {
        const hash = createHash("sha1").update(`${id}${ending}`).digest("hex");
        files.set(hash, [...(files.get(hash) ?? []), path]);
      }
    }
  }
  return files;
}

/** All the files that the runner may have read for a worker. */
export function sourcesOf({ modules }: TestProcess): string[] {
  return [...(modules?.values() ?? [])].flat();
}
