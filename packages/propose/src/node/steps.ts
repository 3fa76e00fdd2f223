import type { Project } from "../project.ts";
import type { Proposal, StepProposal } from "../proposal.ts";
import { inTurn } from "../shell.ts";
import { labelsFor } from "../step-names.ts";
import { splitBuild } from "./builds.ts";
import { findIsolated } from "./isolation.ts";
import { type Chore, fromRoot, type Part, type Suite } from "./parts.ts";
import { type Setting, suiteSteps } from "./suite-steps.ts";

const CLEANS_UP = /^(rm|rimraf|del|shx rm) /;
const UNKNOWN_RUNNER =
  "The runner is not one that init knows, so only the exit code is judged. See docs/reference/runners.md for a report.";

/** Deals the parts of the test script out to steps. */
export async function stepsFrom(
  project: Project,
  parts: Part[],
  setting: Setting,
): Promise<Pick<Proposal, "steps" | "test">> {
  const { files, callScript } = setting;
  const names = parts.map((part) => (part.kind === "suite" ? "test" : stepFor(part, parts)));
  const choresOf = (name: string): Chore[] =>
    parts.filter((part, index): part is Chore => part.kind !== "suite" && names[index] === name);
  const needs = names.includes("build") ? ["build"] : [];

  const steps = (await splitBuild(project, choresOf("build"), callScript)) ?? {};
  for (const name of ["build", "lint", "types", "checks"]) {
    const commands = choresOf(name).map((chore) => fromRoot(chore, chore.command, chore.isCall));
    const followsBuild = name !== "build" && names.lastIndexOf(name) > names.indexOf("build");
    if (commands.length > 0) steps[name] ??= { run: inTurn(commands), needs: followsBuild ? needs : [] };
  }
  const left = choresOf("left").filter(({ command }) => !command.startsWith("echo "));
  const notes =
    left.length > 0 ? [`Left out of the test script: ${left.map(({ command }) => command).join("; ")}`] : [];

  const [first, ...others] = await testSteps(project, parts, setting);
  for (const { name, step } of others) steps[name] = { ...step, needs };
  if (first) return { steps, test: { ...first.step, needs, notes: [...(first.step.notes ?? []), ...notes] } };

  const { checks, ...rest } = steps;
  return checks
    ? { steps: rest, test: { ...checks, needs, files, notes: [UNKNOWN_RUNNER, ...notes] } }
    : { steps: {}, test: { run: callScript({ script: "test" }), files, notes: [UNKNOWN_RUNNER] } };
}

async function testSteps(
  project: Project,
  parts: Part[],
  setting: Setting,
): Promise<{ name: string; step: StepProposal }[]> {
  const all = parts.filter((part): part is Suite => part.kind === "suite");
  const isolated = await findIsolated(project, all);
  const planned = suiteSteps(all, isolated, setting);
  const labels = labelsFor(
    planned.map(({ suites: [{ owner, script }] }) =>
      owner.folder === "." ? script.replace(/^test\W?/, "") || "suite" : owner.folder,
    ),
  );
  // The prefix keeps a script's name from being that of one of Veto's checks.
  return planned.map(({ step, suites }, index) => ({
    name: `test-${labels[index]}`,
    step: { ...step, isolated: suites.every((suite) => isolated.has(suite)) },
  }));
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
