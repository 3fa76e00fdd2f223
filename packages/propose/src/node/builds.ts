import type { Project } from "../project.ts";
import type { Proposal } from "../proposal.ts";
import { inTurn, quoted } from "../shell.ts";
import { labelsFor } from "../step-names.ts";
import type { Call } from "./calls.ts";
import { type Chore, fromRoot, pathToRoot } from "./parts.ts";
import type { CallScript } from "./scripts.ts";

/** With more, the policy would have too many steps. */
export const MAX_PACKAGES = 20;

/**
 * One step for each workspace's build, so that a change rebuilds only those that read it, and a last one named `build`
 * that needs them all. Nothing if the build does more than call the workspaces' scripts.
 */
export async function splitBuild(
  project: Project,
  chores: Chore[],
  callScript: CallScript,
): Promise<Proposal["steps"] | undefined> {
  const calls = chores.flatMap(({ calls }): (Call | undefined)[] => calls ?? [undefined]);
  const known = calls.filter((call) => call !== undefined);
  const folders = known.map(({ owner }) => owner.folder);
  const isSplittable = known.length === calls.length && new Set(folders).size === folders.length;
  if (!isSplittable || folders.length < 2 || folders.length > MAX_PACKAGES) return undefined;

  const whole = inTurn(chores.map((chore) => fromRoot(chore, chore.command, chore.isCall)));
  const names = labelsFor(folders).map((label) => `build-${label}`);
  const steps: Proposal["steps"] = {};
  for (const [index, { owner, script, extra }] of known.entries()) {
    steps[names[index] ?? ""] = {
      dir: owner.folder,
      run: `${callScript({ script, args: extra })} || (cd ${pathToRoot(owner.folder)} && ${whole})`,
      needs: names.slice(Math.max(0, index - 1), index),
      notes:
        index > 0
          ? []
          : ["If a package's build fails, the whole build runs, since a change may have altered their order."],
    };
  }
  const hasScript = `"(${[...new Set(known.map(({ script }) => script.replace(/\W/g, ".")))].join("|")})" *:`;
  const present = await project.search(hasScript, ["**/package.json"]);
  const find = `find . -name node_modules -prune -o -name package.json -exec grep -lE ${quoted(hasScript)} {} +`;
  const isNew = `grep -qvxF ${present.map((path) => `-e ${quoted(`./${path}`)}`).join(" ")}`;
  steps.build = {
    run: `if ${find} |\n  ${isNew}\nthen ${whole}; fi`,
    needs: names.slice(-1),
    notes: ["Runs the whole build if a package has no step above. `veto init --force` gives it one."],
  };
  return steps;
}
