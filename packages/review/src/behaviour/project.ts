import { type ChangedFile, FOLDER, type Project } from "@veto/behaviour";
import { SANDBOX_TREE } from "@veto/sandbox";
import { entryFilesFor } from "@veto/syntax";
import type { Runnable } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { selecting } from "../steps/select.ts";
import { nearestTests } from "../strength/nearest-tests.ts";
import { isAuxiliary } from "../test-side/names.ts";
import { editsFrom, withPatience } from "./test-runs.ts";

const MAX = { callers: 20, imported: 30, testsPerFile: 24, replayS: 60 };
const COLLECT = `${FOLDER}/*.out`;

const bytesOf = (files: Map<string, string>): Map<string, Uint8Array> =>
  new Map([...files].map(([path, text]) => [path, Buffer.from(text)]));

/** The changed files of one language, with what lies around them and the means to run them in the sandbox. */
export async function projectFor(
  context: SandboxContext,
  steps: JudgedStep[],
  part: Pick<Project, "dialect" | "changed" | "data">,
): Promise<Project> {
  const { change, testSide, runs } = context;
  const paths = part.changed.flatMap(({ head }) => head?.path ?? []);
  const [imported, entries] = [new Set<string>(), new Set<string>()];
  for (const path of paths) {
    for (const file of await testSide.importers.head.importsOf(path)) imported.add(file);
  }
  for (const { base } of part.changed) {
    for (const entry of base ? await entryFilesFor(base.path, change.sources.base) : []) {
      entries.add(part.changed.find((file) => file.base?.path === entry)?.head?.path ?? entry);
    }
  }
  const testers = await stepsFor(context, steps, paths);
  const { env, after } = (testers[0] ?? steps[0])?.step ?? {};

  return {
    ...part,
    callers: await callersOf(context, part.changed),
    imported: [...imported].filter((path) => !paths.includes(path)).slice(0, MAX.imported),
    entries: [...entries].slice(0, MAX.imported),
    sides: change.sources,
    root: SANDBOX_TREE,
    async record(sources, files) {
      const request = { side: "head", label: "record", scratch: bytesOf(files), collect: COLLECT } as const;
      const recordings: string[] = [];
      for (const judged of testers) {
        const run = await runs.run(withPatience(judged), { ...request, edits: await editsFrom(context, sources) });
        recordings.push(...(run.collected ?? []));
      }
      return recordings;
    },
    async run(command, files) {
      const replay: Runnable = { name: "replay", run: command, timeout_s: MAX.replayS, env, after };
      return (await runs.run(replay, { side: "head", scratch: bytesOf(files), collect: COLLECT })).collected ?? [];
    },
  };
}

/** The steps whose tests load these files, cut down to the nearest of those where that can be done. If none do, all steps. */
async function stepsFor(context: SandboxContext, steps: JudgedStep[], paths: string[]): Promise<JudgedStep[]> {
  const some: JudgedStep[] = [];
  for (const judged of steps) {
    const own: string[] = [];
    for (const path of paths) own.push(...(await nearestTests(context, judged, path)).slice(0, MAX.testsPerFile));
    if (own.length > 0) some.push({ ...judged, step: selecting(judged.step, own) ?? judged.step });
  }
  return some.length > 0 ? some : steps;
}

async function callersOf({ testSide }: SandboxContext, changed: ChangedFile[]): Promise<string[]> {
  const reached = new Set(changed.flatMap(({ head }) => head?.path ?? []));
  const own = reached.size;
  for (const path of reached) {
    if (reached.size >= own + MAX.callers) break;
    for (const importer of await testSide.importers.head.of(path)) {
      const isProgram = !testSide.looksLikeTest(importer) && !isAuxiliary(importer);
      if (isProgram && dialectOf(importer)) reached.add(importer);
    }
  }
  return [...reached].slice(own, own + MAX.callers);
}

/** Undefined for a language whose calls Veto cannot replay. */
export function dialectOf(path: string): Project["dialect"] | undefined {
  if (path.endsWith(".py")) return "python";
  return /\.([cm]?[jt]s|[jt]sx)$/.test(path) && !/\.d\.[cm]?ts$/.test(path) ? "javascript" : undefined;
}
