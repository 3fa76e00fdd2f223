import { type ChangedFile, Program, pathOf } from "@veto/behaviour";
import { runsTests } from "@veto/core";
import { groupBy } from "@veto/syntax";
import { oncePerChange } from "../account/once.ts";
import { triage } from "../account/triage.ts";
import type { SandboxContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import { dialectOf, projectFor } from "./project.ts";
import { Recorder, testersOf } from "./recorder.ts";

export interface Parts {
  files: ChangedFile[];
  /** One for each language in which the old code can be run against the new. */
  recorders: Recorder[];
  obstacles: { file: ChangedFile; why: string }[];
}

const MAX = { files: 40, lines: 4000 };
const DATA = /(?<!package|package-lock|tsconfig[.\w]*|composer)\.json$|\.(csv|tsv)$/;

/** What there is to compare in a change. It runs nothing. */
export const partsToCompare = oncePerChange(async (context: SandboxContext): Promise<Parts> => {
  const steps = context.earlier.flatMap(({ judged }) => (judged && runsTests(judged.step) ? judged : []));
  const { code, waiverOn } = await triage(context);
  // The old code needs its files in their old places.
  const vacated = (await context.testSide.split()).code.filter(
    (file) => file.from !== undefined && file.from !== file.to && !waiverOn(file),
  );
  const files = await filesFor(context, [...new Set([...code, ...vacated])]);
  const parts: Parts = { files, recorders: [], obstacles: [] };
  for (const changed of groupBy(files, (file) => [dialectOf(pathOf(file)) ?? ""]).values()) {
    const [old] = changed.filter(({ base }) => base);
    if (!old) continue;
    const dialect = dialectOf(pathOf(old));
    const why = dialect ? obstacleFor(context, changed) : "calls in its language cannot be replayed";
    if (why) parts.obstacles.push(...changed.map((file) => ({ file, why })));
    if (why || !dialect) continue;
    const testers = await testersOf(context, steps, changed);
    const data = await dataFiles(context);
    const program = await Program.read(
      await projectFor(context, testers[0]?.judged ?? steps[0], { dialect, changed, data }),
    );
    if (!program.isAdditive()) parts.recorders.push(new Recorder(context, program, testers));
  }
  return parts;
});

async function filesFor({ change }: SandboxContext, changes: ChangedPath[]): Promise<ChangedFile[]> {
  const files: ChangedFile[] = [];
  for (const changed of changes) {
    const [base] = await change.sources.base.read(changed.from === undefined ? [] : [changed.from]);
    const [head] = await change.sources.head.read(changed.to === undefined ? [] : [changed.to]);
    if (!(await change.unread(changed))) files.push({ base, head, hunks: await change.hunks(changed) });
  }
  return files;
}

function obstacleFor({ workspace }: SandboxContext, changed: ChangedFile[]): string | undefined {
  if (!workspace.isSandboxed) return "code is called with made-up inputs only in the sandbox";
  const edited = changed.filter(({ base, hunks }) => base && hunks.length > 0);
  const lines = edited
    .flatMap(({ hunks }) => hunks)
    .reduce((sum, { removed, added }) => sum + removed.length + added.length, 0);
  if (edited.length > MAX.files) return `the change edits more than ${MAX.files} source files`;
  return lines > MAX.lines ? `the change edits more than ${MAX.lines} lines of source` : undefined;
}

async function dataFiles(context: SandboxContext): Promise<ChangedFile[]> {
  const { others } = await triage(context);
  const isData = (changed: ChangedPath): boolean => DATA.test(changed.to ?? changed.from ?? "");
  return filesFor(context, others.filter(isData).slice(0, MAX.files));
}
