import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { POLICY_FILE, stepsOf } from "@veto/core";
import { type Matcher, matcherOf } from "@veto/globs";
import { type HarnessFile, LANGUAGES, languageOf, type Part, withoutLayout } from "@veto/syntax";
import JSON5 from "json5";
import type { RepositoryContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import { type Hunk, linesOf } from "../repository/hunks.ts";
import { isAuxiliary, isManifest } from "../test-side/names.ts";
import { reachOf } from "./reach.ts";

type Context = Pick<RepositoryContext, "rules" | "change" | "testSide">;

/** A changed file that steers how the change is checked. */
export interface HarnessEdit {
  file: ChangedPath;
  path: string;
  /** Which parts if the file has other jobs too, or else why it counts if its name does not say. */
  parts: string[];
  hunks: Hunk[];
  /** What a sign-off covers, where that is only some parts of the file. */
  substance?: unknown;
}

type File = HarnessFile<Hunk>;
type Steering = Pick<HarnessEdit, "parts"> & Partial<HarnessEdit>;

/** What steers the policy's commands. */
interface Guarded {
  isSettings: Matcher;
  parts: Part[];
  /** The files that the commands run. */
  scripts: Set<string>;
}

const HARNESSES = LANGUAGES.map(({ harness }) => harness);
const SET_UP = /setup|teardown|preload|register|reporter|environment|resolver|transform|sequencer/i;
/** With more hunks than this, all of them are shown. */
const MAX_SORTED_HUNKS = 30;

/** The edits to the policy, to the scripts that its commands reach, and to the settings of their tools. */
export async function harnessEditsOf(context: Context): Promise<HarnessEdit[]> {
  const { rules, change } = context;
  const listed = stepsOf(rules).flatMap(({ harness }) => (harness ? matcherOf(harness) : []));
  const guarded = rules.test?.harness?.length === 0 ? undefined : await guardedBy(context);
  const edits: HarnessEdit[] = [];
  for (const file of change.changes) {
    for (const path of new Set([file.from ?? [], file.to ?? []].flat())) {
      const subject: File = {
        path,
        hasMoved: file.from !== undefined && file.to !== undefined && file.from !== file.to,
        ...change.sources,
        hunks: () => change.hunks(file),
      };
      const isListed =
        listed.some((matches) => matches(path)) || (path === POLICY_FILE && !(await isRelaidOut(subject)));
      const found = isListed ? { parts: [] } : guarded && (await steering(context, subject, guarded));
      if (found) edits.push({ file, path, hunks: await change.hunks(file), ...found });
    }
  }
  return edits;
}

/** By the commands of either side, so that a change can neither hide a script or a tool nor slip one in. */
async function guardedBy({ rules, change }: Context): Promise<Guarded> {
  const steps = stepsOf(rules);
  const runs = steps.map(({ run }) => run);
  const others = [...steps.map(({ select }) => select), rules.bootstrap?.run].flatMap((command) => command ?? []);
  const ownFolders = steps.flatMap(({ dir }) => dir ?? []);
  const folders = [...ownFolders, ...change.paths.filter(isManifest).map(posix.dirname)];

  const [mentions, scripts, files] = [new Set<string>(), new Map<string, Part>(), new Set<string>()];
  // A new policy may bring any runner.
  let isOpaque = change.paths.includes(POLICY_FILE);
  for (const sources of [change.sources.base, change.sources.head]) {
    const reach = await reachOf([...runs, ...others], sources, folders);
    for (const [name, part] of reach.scripts) scripts.set(name, part);
    for (const path of reach.files) files.add(path);
    const settings = await Promise.all(
      HARNESSES.map((it) => it.settingsReadBy(reach.commands, [...reach.files], sources)),
    );
    for (const text of [...reach.commands, ...settings.flat()]) mentions.add(text);
    isOpaque ||= (await reachOf(runs, sources, ownFolders)).isOpaque;
  }
  const tools = HARNESSES.flatMap((harness) => harness.tools).filter(
    ({ runBy, isRunner }) => (isRunner && isOpaque) || [...mentions].some((text) => runBy.test(text)),
  );
  return {
    isSettings: matcherOf(tools.flatMap((tool) => tool.files)),
    parts: [...tools.flatMap(({ parts }) => parts), ...scripts.values()],
    scripts: files,
  };
}

async function steering(context: Context, file: File, guarded: Guarded): Promise<Steering | undefined> {
  const { path } = file;
  const parts = guarded.parts.filter(({ files }) => files.test(posix.basename(path)));
  const isSettings = guarded.isSettings(path);
  if (isSettings || parts.length > 0) {
    for (const harness of HARNESSES) if (await harness.isHarmless(file)) return undefined;
    if (await isRelaidOut(file)) return undefined;
  }
  if (isSettings || (guarded.scripts.has(path) && isNoPartOfProgram(context, path))) return { parts: [] };
  const why = await languageOf(path)?.harness.whyLoaded(file, guarded.isSettings);
  if (why) return { parts: [why] };
  return parts.length > 0 ? partsEdited(file, parts) : undefined;
}

/** Whether it only has a new layout or comment. */
async function isRelaidOut({ path, base, head }: File): Promise<boolean> {
  const [before, after] = [await base.text(path), await head.text(path)];
  if (before === undefined || after === undefined) return false;
  // Indentation has meaning in YAML and Python, and a line of a block may begin with #.
  if (/\.(ya?ml|py)$/.test(path)) return before.replaceAll("\r", "").trimEnd() === after.replaceAll("\r", "").trimEnd();
  return isDeepStrictEqual(meaningOf(before), meaningOf(after));
}

function meaningOf(settings: string): unknown {
  try {
    return JSON5.parse(settings);
  } catch {
    return withoutLayout(settings);
  }
}

/** A command may also run the program itself, or a test. */
function isNoPartOfProgram({ testSide }: Context, path: string): boolean {
  if (!languageOf(path) || isAuxiliary(path)) return true;
  if (testSide.looksLikeTest(path)) return SET_UP.test(path);
  return !/(^|\/)(src|lib|bin)\/|(^|\/)(index|main|cli|server|app)\./.test(path);
}

async function partsEdited({ path, base, head, hunks: allHunks }: File, parts: Part[]): Promise<Steering | undefined> {
  const [old, now] = [await base.text(path), await head.text(path)];
  if ((old === undefined && base.paths.has(path)) || (now === undefined && head.paths.has(path))) {
    return { parts: ["Veto cannot read it"] };
  }
  const [before, after] = [old ?? "", now ?? ""];
  const spelled = ({ pick }: Part, text: string): string | undefined =>
    JSON.stringify(pick(text, before), (_, value) => (typeof value === "bigint" ? `${value}` : value));
  const edited = parts.filter((part) => !isDeepStrictEqual(part.pick(before, before), part.pick(after, before)));
  if (edited.length === 0) return undefined;

  const hunks = await allHunks();
  const matters = ({ newLine, added, removed }: Hunk): boolean => {
    const lines = linesOf(after);
    const undone = [...lines.slice(0, newLine - 1), ...removed, ...lines.slice(newLine - 1 + added.length)].join("\n");
    return edited.some((part) => spelled(part, undone) !== spelled(part, after));
  };
  const own = hunks.length > MAX_SORTED_HUNKS ? [] : hunks.filter(matters);
  return {
    parts: [...new Set(edited.map(({ name }) => name))],
    hunks: own.length > 0 ? own : hunks,
    substance: edited.map((part) => [part.name, spelled(part, before) ?? null, spelled(part, after) ?? null]),
  };
}
