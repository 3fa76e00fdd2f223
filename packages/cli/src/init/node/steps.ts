import type { Proposal } from "../proposal.ts";
import { inTurn } from "../shell.ts";
import { type Chore, fromRoot, type Part, type Suite } from "./parts.ts";
import { groupsOf, stepOf } from "./suite-steps.ts";
import type { Workspaces } from "./workspaces.ts";

const CLEANS_UP = /^(rm|rimraf|del|shx rm) /;

/** Deals the parts of the test script out to steps. */
export function stepsFrom(
  parts: Part[],
  workspaces: Workspaces,
  files: string[],
  isolated: Set<Suite>,
): Pick<Proposal, "steps" | "test"> {
  const suites = parts.filter((part): part is Suite => part.kind === "suite");
  const names = parts.map((part) => (part.kind === "suite" ? "test" : stepFor(part, parts)));
  const choresOf = (name: string): Chore[] =>
    parts.filter((part, index): part is Chore => part.kind !== "suite" && names[index] === name);
  const needs = names.includes("build") ? ["build"] : [];

  const steps: Proposal["steps"] = {};
  for (const name of ["build", "lint", "types", "checks"]) {
    const commands = choresOf(name).map((chore) => fromRoot(chore, chore.command, chore.isCall));
    const followsBuild = name !== "build" && names.lastIndexOf(name) > names.indexOf("build");
    if (commands.length > 0) steps[name] = { run: inTurn(commands), needs: followsBuild ? needs : [] };
  }
  const left = choresOf("left").filter(({ command }) => !command.startsWith("echo "));
  const notes =
    left.length > 0 ? [`Left out of the test script: ${left.map(({ command }) => command).join("; ")}`] : [];
  const [test, ...others] = groupsOf(suites).map((group) => ({
    ...stepOf(group, workspaces),
    isolated: group.every((suite) => isolated.has(suite)),
    needs,
    files,
    script: group[0].script,
  }));
  for (const [index, { script, ...step }] of others.entries()) {
    // The prefix keeps a script's name from being that of one of Veto's checks.
    const name = `test-${
      script
        .replace(/^test\W?/, "")
        .replace(/\W+/g, "-")
        .slice(0, 30) || index + 2
    }`;
    steps[name in steps ? `${name}-${index + 2}` : name] = step;
  }
  if (test) return { steps, test: { ...test, notes: [...(test.notes ?? []), ...notes] } };

  const unknown =
    "The runner is not one that init knows, so only the exit code is judged. See docs/runners.md for a report.";
  const { checks, ...rest } = steps;
  return checks
    ? { steps: rest, test: { ...checks, needs, files, notes: [unknown, ...notes] } }
    : { steps: {}, test: { run: "npm test", files, notes: [unknown] } };
}

/** A command that init does not know prepares the tests if it comes before them, and is otherwise a check. */
function stepFor(chore: Chore, parts: Part[]): string {
  if (chore.kind !== "other") return chore.kind;
  const later = parts
    .slice(parts.indexOf(chore) + 1)
    .filter(({ owner }) => chore.owner.folder === "." || owner === chore.owner);
  if (later.some(({ kind }) => kind === "suite" || kind === "build") || chore.script.startsWith("pre")) return "build";
  return CLEANS_UP.test(chore.command) ? "left" : "checks";
}
