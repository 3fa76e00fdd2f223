import { escapeGlob } from "../project.ts";
import { REPORT_NAME, type StepProposal } from "../proposal.ts";
import { allOf, piped, quoted } from "../shell.ts";
import { MAX_PACKAGES } from "./builds.ts";
import { fromOwnFolder, fromRoot, type Suite } from "./parts.ts";
import type { CallScript } from "./scripts.ts";
import { type Command, runCommand, selectCommand } from "./suite-commands.ts";
import type { Workspaces } from "./workspaces.ts";

/** Runs a command on those of the files that lie in a folder, if any do, by their paths from there. */
const ONLY = `only() { folder=$1; shift; for file in {files}; do case $file in "$folder"*) printf '%s\\0' "\${file#"$folder"}";; esac; done | xargs -0r env "$@"; }`;
const COPIES =
  "This copies a script that cannot be asked for a report. After an edit of that script, run `veto init --force`.";

export type Group = [Suite, ...Suite[]];

export interface SuiteStep {
  step: StepProposal;
  suites: Group;
}

export interface Setting {
  workspaces: Workspaces;
  callScript: CallScript;
  /** The globs of the test files, from the root. */
  files: string[];
}

/**
 * Results are reused file by file under a runner that isolates them, so one step serves all such workspaces. Under any
 * other runner each workspace gets a step, so that a change runs only those that read it.
 */
export function suiteSteps(suites: Suite[], isolated: Set<Suite>, setting: Setting): SuiteStep[] {
  return groupBy(suites, canShare).flatMap((group) => {
    const [first, ...others] = groupBy(group, (one, other) => one.owner === other.owner);
    const globs = sharedFolders(group, setting);
    const isIsolated = group.every((suite) => isolated.has(suite));
    if (!first || isIsolated || group[0].owner.folder === "." || others.length >= MAX_PACKAGES) {
      return [{ suites: group, step: stepFromRoot(group, setting, globs) }];
    }
    const taken = others.map(([{ owner }]) => owner.folder);
    const firstStep = globs ? stepFromRoot(first, setting, globs, taken) : stepInFolder(first, setting);
    return [
      { suites: first, step: firstStep },
      ...others.map((own) => ({ suites: own, step: stepInFolder(own, setting) })),
    ];
  });
}

function groupBy(suites: Suite[], belong: (one: Suite, other: Suite) => boolean): Group[] {
  const groups: Group[] = [];
  for (const suite of suites) {
    const group = groups.find((members) => members.every((member) => belong(member, suite)));
    if (group) group.push(suite);
    else groups.push([suite]);
  }
  return groups;
}

/** Suites can share a step if one report can hold them all, and one command can select from those of each folder. */
function canShare(one: Suite, other: Suite): boolean {
  const [first, second] = [one.invocation, other.invocation];
  if ((["format", "extension", "filter"] as const).some((key) => first.runner[key] !== second.runner[key]))
    return false;
  if (one.owner !== other.owner) return one.owner.folder !== "." && other.owner.folder !== ".";
  const apart = first.targets.length > 0 && second.targets.length > 0 && first.targets.join() !== second.targets.join();
  const manner = ({ setUp, invocation: { start, options } }: Suite): string =>
    [...setUp, ...start, ...options].join(" ");
  return apart && manner(one) === manner(other);
}

type SuiteCommand = Command & { suite: Suite };

/** The commands of a step that runs all the suites, though one fails. Each writes a report of its own. */
function planCommands(suites: Group, callScript: CallScript) {
  const { format, extension, filter } = suites[0].invocation.runner;
  const firsts = suites.filter((suite, index) => suites.findIndex(({ owner }) => owner === suite.owner) === index);
  const isAway = suites.some(({ setUp }) => setUp.some((line) => line.startsWith("cd ")));
  const reportFile = (suffix: string | number): string =>
    `${REPORT_NAME}${firsts.length < suites.length ? `-${suffix}` : ""}.${extension}`;
  const runs = suites.map(
    (suite, index): SuiteCommand => ({ suite, ...runCommand(suite, reportFile(index + 1), callScript) }),
  );
  const selects = firsts.flatMap((suite): SuiteCommand[] => {
    const command = selectCommand(suite, reportFile(1), callScript);
    return command ? [{ suite, ...command }] : [];
  });
  return {
    runs,
    selects: selects.length < firsts.length || isAway ? undefined : selects,
    /** `folder` is a glob for where the reports are written, with its slash. */
    reportIn: (folder: string): StepProposal["report"] => ({
      format,
      ...(extension && { path: (isAway ? "**/" : folder) + reportFile("*") }),
    }),
    filtered: (script: string): string => (filter ? piped(script, filter) : script),
    notes: [
      ...(runs.every(({ isCall }) => isCall) ? [] : [COPIES]),
      ...new Set(suites.flatMap(({ invocation }) => invocation.runner.note ?? [])),
    ],
  };
}

/** For the suites of one package. */
function stepInFolder(suites: Group, { callScript, files }: Setting): StepProposal {
  const { runs, selects, reportIn, filtered, notes } = planCommands(suites, callScript);
  const { folder } = suites[0].owner;
  const script = (commands: SuiteCommand[], end: string): string =>
    filtered(allOf(commands.map(({ suite, text, isCall }) => fromOwnFolder(suite, text + end, isCall))));
  const own = files.flatMap((glob) => {
    if (glob.startsWith("**/")) return [`${escapeGlob(folder)}/${glob}`];
    return glob.startsWith(`${folder}/`) ? [glob] : [];
  });
  return {
    ...(folder !== "." && { dir: folder }),
    run: script(runs, ""),
    report: reportIn(""),
    select: selects && script(selects, " {files}"),
    files: folder === "." ? files : own.length > 0 ? own : [`${escapeGlob(folder)}/test/**`],
    notes,
  };
}

/** With `globs` it runs every workspace but those that are `taken`, and so finds the next workspace too. */
function stepFromRoot(suites: Group, setting: Setting, globs?: string[], taken: string[] = []): StepProposal {
  if (suites[0].owner.folder === ".") return stepInFolder(suites, setting);
  const { callScript, files } = setting;
  const { runs, selects, reportIn, filtered, notes } = planCommands(suites, callScript);
  const ifPresent: CallScript = (call) => callScript({ ...call, ifPresent: true });
  const shared = planCommands([suites[0]], ifPresent);
  const run = globs
    ? inEveryWorkspace(globs, taken, shared.runs[0]?.text ?? "")
    : allOf(runs.map(({ suite, text, isCall }) => fromRoot(suite, text, isCall)));
  const isAlike = selects?.every(({ text, isCall }) => isCall && text === selects[0]?.text);
  const select =
    globs && isAlike
      ? inEveryWorkspace(globs, taken, `only "$folder/" ${shared.selects?.[0]?.text}`)
      : selects &&
        allOf(
          selects.map(({ suite, text, isCall }) =>
            fromRoot(suite, `only ${quoted(`${suite.owner.folder}/`)} ${text}`, isCall),
          ),
        );
  return {
    run: filtered(run),
    report: reportIn(globs ? `${globs.length > 1 ? `{${globs.join()}}` : globs.join()}/` : "**/"),
    select: select && `${ONLY}\n${filtered(select)}`,
    files: [...files, ...taken.map((folder) => `!${escapeGlob(folder)}`)],
    notes: [...(taken.length > 0 ? ["Runs each workspace that has no step of its own, new ones too."] : []), ...notes],
  };
}

/** The workspaces' globs, if one call serves every workspace that has the script. */
function sharedFolders(suites: Group, { workspaces: { globs, packages }, callScript }: Setting): string[] | undefined {
  const { runs } = planCommands(suites, callScript);
  const isAlike = runs.every(({ suite, text, isCall }) => isCall && text === runs[0]?.text && suite.setUp.length === 0);
  const isAll = packages.filter(({ scripts }) => Object.hasOwn(scripts, suites[0].script)).length === runs.length;
  return isAlike && isAll && globs.every((glob) => /^(?!\.$)(?!.*\*\*)[\w@./*-]+$/.test(glob)) ? globs : undefined;
}

function inEveryWorkspace(globs: string[], taken: string[], command: string): string {
  return [
    "status=0",
    `for folder in ${globs.join(" ")}; do`,
    ...(taken.length > 0 ? [`  case $folder in ${taken.map(quoted).join(" | ")}) continue;; esac`] : []),
    '  [ -f "$folder/package.json" ] || continue',
    `  (cd "$folder" && ${command}) || status=1`,
    "done",
    "exit $status",
  ].join("\n");
}
