import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { POLICY_FILE, type Rules, stepsOf } from "@veto/core";
import { type Matcher, matcherOf } from "@veto/globs";
import JSON5 from "json5";
import type { RepositoryContext } from "../checks/check.ts";
import type { ChangedPath } from "../repository/change.ts";
import type { Hunk } from "../repository/hunks.ts";
import type { Sources } from "../repository/sources.ts";
import { isAuxiliary } from "../test-side/names.ts";
import { parsePackage, standInsIn } from "./package-json.ts";
import { onlyAddsFixtures, shadowedBy } from "./python.ts";
import { type Reach, reachOf } from "./reach.ts";
import { DEFAULT_HARNESS, partsOf, RUNNERS, TOOLS, type Tool, withoutLayout } from "./settings.ts";

/** A changed file that steers how the change is checked. */
export interface HarnessEdit {
  file: ChangedPath;
  path: string;
  /** Which parts, if the file has other jobs too. */
  parts: string[];
  hunks: Hunk[];
  /** What a sign-off covers, where that is less than the hunks. */
  substance?: unknown;
}

const isPackage = (path: string): boolean => posix.basename(path) === "package.json";
const inAny =
  (lists: (string[] | undefined)[]): Matcher =>
  (path) =>
    lists.some((globs) => globs !== undefined && matcherOf(globs)(path));
const SET_UP = /setup|teardown|preload|register|reporter|environment|resolver|transform|sequencer/i;

/** The edits to the policy, to the scripts that its commands reach, and to the settings of their tools. */
export async function harnessEditsOf(context: RepositoryContext): Promise<HarnessEdit[]> {
  const { rules, change } = context;
  const byDefault = rules.test?.harness?.length !== 0;
  const reach = await reachOfPolicy(context);
  const mentions = [...reach.commands, ...(await jestSettingsOf(change.sources.base, reach))];
  const isRun = ({ runBy }: Tool): boolean => !runBy || mentions.some((text) => runBy.test(text));
  const tools = byDefault ? [...RUNNERS, ...TOOLS.filter(isRun)] : [];
  const isListed = inAny(stepsOf(rules).map(({ harness }) => harness));
  const isSettings = inAny(byDefault ? [DEFAULT_HARNESS, ...tools.map(({ files }) => files)] : []);

  const wholeFile = async (path: string, file: ChangedPath): Promise<boolean> => {
    if (isListed(path)) return true;
    if (path === POLICY_FILE || isSettings(path)) return !(await isHarmless(context, path, file));
    return byDefault && (isReachedScript(context, reach, path) || (await isSetUpFile(context, path, isSettings)));
  };
  const edits: HarnessEdit[] = [];
  for (const file of change.changes) {
    for (const path of new Set([file.from ?? [], file.to ?? []].flat())) {
      const shadowed = byDefault && path !== file.from && (await shadowedBy(change, path));
      const found = (await wholeFile(path, file))
        ? { parts: [] }
        : shadowed
          ? { parts: [`it is imported in place of ${shadowed}`] }
          : byDefault && (await partsEdited(context, path, file, tools, reach));
      if (found) edits.push({ file, path, hunks: await change.hunks(file), ...found });
    }
  }
  return edits;
}

/** On either side, so that a change can neither hide a script nor slip one in. */
async function reachOfPolicy({ rules, change }: RepositoryContext): Promise<Reach> {
  const starts = commandsOf(rules);
  const packages = change.paths.filter(isPackage);
  const base = await reachOf(starts, change.sources.base, packages);
  if (packages.length === 0) return base;
  const head = await reachOf(starts, change.sources.head, packages);
  return { ...base, scripts: new Set([...base.scripts, ...head.scripts]) };
}

/** jest runs the compiler that its settings name: those that a command gives it, or else the usual ones. */
async function jestSettingsOf(sources: Sources, { commands, files }: Reach): Promise<string[]> {
  const runs = commands.filter((command) => /\bjest\b(?![@.-])/.test(command) && !/\binstall\b/.test(command));
  const usesOwn = runs.every((command) => /\s(-c|--config)\b/.test(command));
  const usual = ["js", "cjs", "mjs", "ts", "json"].map((extension) => `jest.config.${extension}`);
  const texts = (await sources.read([...files, ...(usesOwn ? [] : usual)])).filter(({ path }) => path.includes("jest"));
  const { jest = "" } = parsePackage(usesOwn ? undefined : await sources.text("package.json"));
  return [...texts.map(({ text }) => text), JSON.stringify(jest)];
}

function commandsOf(rules: Rules): string[] {
  const steps = stepsOf(rules).flatMap(({ run, select }) => [run, select]);
  return [...steps, rules.bootstrap?.run].flatMap((command) => command ?? []);
}

/** A new layout or comment, or a new pytest fixture. */
async function isHarmless({ change }: RepositoryContext, path: string, file: ChangedPath): Promise<boolean> {
  if (posix.basename(path) === "conftest.py") return (file.from ?? path) === file.to && onlyAddsFixtures(change, file);
  const [before, after] = [await change.sources.base.text(path), await change.sources.head.text(path)];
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
function isReachedScript({ testSide }: RepositoryContext, { files }: Reach, path: string): boolean {
  if (!files.has(path)) return false;
  if (!/\.([cm]?[jt]s|py)$/.test(path) || isAuxiliary(path)) return true;
  if (testSide.looksLikeTest(path)) return SET_UP.test(path);
  return !/(^|\/)(src|lib|bin)\/|(^|\/)(index|main|cli|server|app)\./.test(path);
}

/** A file that the runner's settings have it load before the tests. */
async function isSetUpFile({ change }: RepositoryContext, path: string, isSettings: Matcher): Promise<boolean> {
  if (!SET_UP.test(posix.basename(path)) || !/\.[cm]?[jt]s$/.test(path)) return false;
  const { base } = change.sources;
  const mention = path
    .split("/")
    .slice(-2)
    .join("/")
    .replace(/\.\w+$/, "");
  const namers = (await base.mentioning([mention])).filter((other) => isSettings(other) || isPackage(other));
  return (await base.read(namers)).some(({ path, text }) => {
    const { jest, mocha, ava, tap } = parsePackage(text);
    return !isPackage(path) || JSON.stringify([jest, mocha, ava, tap]).includes(mention);
  });
}

async function partsEdited(
  { change }: RepositoryContext,
  path: string,
  file: ChangedPath,
  tools: Tool[],
  { scripts }: Reach,
): Promise<Pick<HarnessEdit, "parts" | "substance"> | undefined> {
  if (!isPackage(path) && !partsOf(path, "", tools)) return undefined;
  const [before = "", after = ""] = [await change.sources.base.text(path), await change.sources.head.text(path)];
  if (!isPackage(path)) {
    const [old, now] = [partsOf(path, before, tools), partsOf(path, after, tools)];
    const substance = [old, now].map((parts) =>
      JSON.stringify(parts, (_, value) => (typeof value === "bigint" ? `${value}` : value)),
    );
    return substance[0] === substance[1] ? undefined : { parts: ["the runner's settings"], substance };
  }
  // A workspace or a fixture that comes or goes takes its own scripts along, and alters nobody else's.
  if (path.includes("/") && file.from !== file.to) return undefined;
  const [base, head] = [parsePackage(before), parsePackage(after)];
  const values: [string, [unknown, unknown]][] = [
    ...[...scripts].map((name): [string, [unknown, unknown]] => [
      `scripts.${name}`,
      [base.scripts[name], head.scripts[name]],
    ]),
    ...tools
      .flatMap(({ fields = [] }) => fields)
      .map((name): [string, [unknown, unknown]] => [name, [base[name], head[name]]]),
    ...standInsIn(base, head),
  ];
  const edited = values.filter(([, [old, now]]) => !isDeepStrictEqual(old, now));
  return edited.length > 0 ? { parts: edited.map(([name]) => name), substance: JSON.stringify(edited) } : undefined;
}
