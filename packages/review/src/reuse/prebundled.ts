import type { TracedProcess } from "@veto/sandbox";
import { sourcesOf, type TestProcess } from "./test-processes.ts";

const DRAFT = /(?:^|\/)\.vite\/.*deps[^/]*_temp_\w+$/;
const BUNDLE = /(?:^|\/)\.vite\/.*deps[^/]*\//;
const SOURCE = /^(?!\/|.*node_modules\/).*\.[cm]?[jt]sx?$/;

/**
 * The project's own sources that vite's optimizer has bundled before the tests, as it does where a package imports
 * itself by name. They decide only the tests that load a bundle.
 */
export function findPrebundled(
  processes: TracedProcess[],
  workers: TestProcess[],
): { sources: Set<string>; loadsThem(worker: TestProcess): boolean } {
  const none = { sources: new Set<string>(), loadsThem: () => false };
  const main = workers[0]?.process.parent;
  const drafts = [...(main?.touched ?? [])].filter(([path, { wrote }]) => wrote && DRAFT.test(path));
  if (!main || drafts.length === 0 || workers.some(({ process }) => process.parent !== main)) return none;
  const from = Math.min(...drafts.map(([, { times }]) => times[0] ?? 0));
  const to = Math.max(...drafts.map(([, { times }]) => times.at(-1) ?? 0));
  const firstTestAt = workers[0]?.process.startedAt ?? 0;
  const testFiles = new Set(workers.flatMap(({ files }) => files));

  const [sources, settings] = [new Set<string>(), new Set<string>()];
  for (const { touched } of processes.filter((process) => process === main || process.parent === main)) {
    for (const [path, { use, times, openedAt }] of touched) {
      if (use === "looked" || !SOURCE.test(path) || testFiles.has(path)) continue;
      // A global set-up loads files at this point, and any of them may decide every test.
      if (times.some((at) => at > to && at < firstTestAt)) return none;
      // The search for a bundle's entry asks for its size before the bundling starts.
      const readAt = openedAt ?? times[0] ?? 0;
      if ((times[0] ?? 0) <= to) (readAt >= from && readAt <= to ? sources : settings).add(path);
    }
  }
  for (const path of settings) sources.delete(path);
  return {
    sources: to < firstTestAt ? sources : new Set(),
    loadsThem: (worker) =>
      worker.isOpaque === true ||
      [...worker.process.touched.keys(), ...sourcesOf(worker)].some((path) => BUNDLE.test(path)),
  };
}
