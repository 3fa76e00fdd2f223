import { REPORT_NAME, type StepProposal } from "../proposal.ts";
import { allOf, piped, quoted } from "../shell.ts";
import { fromRoot, type Suite } from "./parts.ts";
import { runCommand, selectCommand } from "./suite-commands.ts";
import type { Workspaces } from "./workspaces.ts";

/** Runs a command on those of the files that lie in a folder, if any do, by their paths from there. */
const ONLY = `only() { folder=$1; shift; for file in {files}; do case $file in "$folder"*) printf '%s\\0' "\${file#"$folder"}";; esac; done | xargs -0r env "$@"; }`;

/** Suites share a step if one report can hold them all, and one command can select from those of each folder. */
export function groupsOf(suites: Suite[]): [Suite, ...Suite[]][] {
  const groups: [Suite, ...Suite[]][] = [];
  for (const suite of suites) {
    const group = groups.find((members) => members.every((member) => canShare(member, suite)));
    if (group) group.push(suite);
    else groups.push([suite]);
  }
  return groups;
}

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

/** One step that runs all the suites, though one fails. Each writes a report of its own. */
export function stepOf(suites: [Suite, ...Suite[]], workspaces: Workspaces): StepProposal {
  const { format, extension, filter } = suites[0].invocation.runner;
  const firsts = suites.filter((suite, index) => suites.findIndex(({ owner }) => owner === suite.owner) === index);
  const isRoot = suites[0].owner.folder === ".";
  const isAway = suites.some(({ setUp }) => setUp.some((line) => line.startsWith("cd ")));
  const fileOf = (suffix: string | number): string =>
    `${REPORT_NAME}${firsts.length < suites.length ? `-${suffix}` : ""}.${extension}`;

  const runs = suites.map((suite, index) => ({ suite, ...runCommand(suite, fileOf(index + 1)) }));
  const selects = firsts.flatMap((suite) => {
    const command = selectCommand(suite, fileOf(1));
    return command ? [{ suite, ...command }] : [];
  });
  const folders = isRoot ? undefined : sharedFolders(runs, workspaces);
  const selecting = selects.map(({ suite, text, isCall }) =>
    fromRoot(suite, isRoot ? `${text} {files}` : `only ${quoted(`${suite.owner.folder}/`)} ${text}`, isCall),
  );
  const where = isRoot && !isAway ? "" : folders?.length === 1 ? `${folders[0]}/` : "**/";
  const filtered = (script: string): string => (filter ? piped(script, filter) : script);
  const run = folders
    ? inEveryWorkspace(folders, runs[0]?.text ?? "")
    : allOf(runs.map(({ suite, text, isCall }) => fromRoot(suite, text, isCall)));
  return {
    run: filtered(run),
    report: { format, ...(extension && { path: where + fileOf("*") }) },
    select:
      selects.length < firsts.length || isAway ? undefined : (isRoot ? "" : `${ONLY}\n`) + filtered(allOf(selecting)),
    notes: runs.every(({ isCall }) => isCall)
      ? []
      : [
          "This copies a script that cannot be asked for a report. After an edit of that script, run `veto init --force`.",
        ],
  };
}

/** The workspaces' globs, if one call serves every workspace. A loop over them then finds the next workspace too. */
function sharedFolders(
  runs: { suite: Suite; text: string; isCall: boolean }[],
  { globs, packages }: Workspaces,
): string[] | undefined {
  const [first] = runs;
  const isAlike = runs.every(({ suite, text, isCall }) => isCall && text === first?.text && suite.setUp.length === 0);
  const isAll =
    packages.filter(({ scripts }) => Object.hasOwn(scripts, first?.suite.script ?? "")).length === runs.length;
  return isAlike && isAll && globs.every((glob) => /^(?!\.$)(?!.*\*\*)[\w@./*-]+$/.test(glob)) ? globs : undefined;
}

function inEveryWorkspace(folders: string[], call: string): string {
  return [
    "status=0",
    `for folder in ${folders.join(" ")}; do`,
    '  [ -f "$folder/package.json" ] || continue',
    `  (cd "$folder" && ${call.replace(/\bnpm (test|run \S+)/, "$& --if-present")}) || status=1`,
    "done",
    "exit $status",
  ].join("\n");
}
