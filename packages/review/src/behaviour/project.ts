import type { ChangedFile, Project } from "@veto/behaviour";
import { SANDBOX_TREE } from "@veto/sandbox";
import { entryFilesFor } from "@veto/syntax";
import type { Runnable } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { isAuxiliary } from "../test-side/names.ts";
import { withGuest } from "./test-runs.ts";

const MAX = { callers: 20, imported: 30, replayS: 60 };

/** The changed files of one language, with what lies around them and the means to run them in the sandbox. */
export async function projectFor(
  context: SandboxContext,
  tester: JudgedStep | undefined,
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
  const { env, after } = tester?.step ?? {};

  return {
    ...part,
    callers: await callersOf(context, part.changed),
    imported: [...imported].filter((path) => !paths.includes(path)).slice(0, MAX.imported),
    entries: [...entries].slice(0, MAX.imported),
    sides: change.sources,
    root: SANDBOX_TREE,
    async run(command, files) {
      const replay: Runnable = { name: "replay", run: command, timeout_s: MAX.replayS, env, after };
      return (await runs.run(replay, { side: "head", ...withGuest(files) })).collected ?? [];
    },
  };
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
