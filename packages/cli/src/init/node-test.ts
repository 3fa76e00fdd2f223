import { InputError } from "@veto/core";
import { RUNNERS, type Runner, TAPE_BY_NODE, withReport } from "./node-runners.ts";
import { dependenciesOf, type PackageJson } from "./package-json.ts";
import { REPORT_NAME, type TestProposal } from "./proposal.ts";
import { stepsOfTest } from "./script-steps.ts";

/** Steps that judge style or ask a registry. The first are no tests, and the second cannot work without a network. */
const NOT_A_TEST =
  /^(?:npx +(?:--?\S+ +)*)?(?:\S*\/)?(?:eslint|eclint|evalmd|xo|(?:semi)?standard|jshint|jscs|prettier|biome|oxlint|aud|attw|publint|codecov|coveralls|npm\S* audit)(?: |$)/;
const LOCAL_PROGRAMS = 'export PATH="$PWD/node_modules/.bin:$PATH"';

export function hasTestScript({ scripts }: PackageJson): boolean {
  return scripts.test !== undefined && !scripts.test.includes("no test specified");
}

/** Calls the runner itself, since flags cannot be passed through a chain of scripts. */
export function proposeNodeTest(manifest: PackageJson): { runner: string; test: TestProposal } {
  const installed = dependenciesOf(manifest);
  const steps = hasTestScript(manifest) ? stepsOfTest(manifest.scripts) : [defaultCommand(installed)];
  const wanted = steps.filter((step) => !NOT_A_TEST.test(step));
  const runner = [...RUNNERS, ...(installed.tape ? [TAPE_BY_NODE] : [])].find(({ call }) =>
    wanted.some((step) => call.test(step)),
  );

  const last = runner ? wanted.findLastIndex((step) => runner.call.test(step)) : -1;
  const kept = runner ? wanted.slice(0, last + 1) : wanted;
  const left = steps.filter((step) => !kept.includes(step));
  const notes = left.length > 0 && kept.length > 0 ? [`Left out of the test script: ${left.join("; ")}`] : [];
  if (!runner) {
    const commands = kept.length > 0 && kept.every(needsNoManager) ? [LOCAL_PROGRAMS, ...kept] : ["npm test"];
    notes.push(
      "The runner is not one that init knows, so only the exit code is judged. See docs/runners.md for a report.",
    );
    return { runner: "its test script", test: { commands, notes: commands.length > 1 ? notes : notes.slice(-1) } };
  }
  if (runner.needs && !installed[runner.needs]) {
    notes.push(
      `Only the exit code is judged. To judge test by test, add ${runner.needs} and run \`veto init --force\`.`,
    );
    return { runner: runner.name, test: { commands: [LOCAL_PROGRAMS, ...kept], notes } };
  }
  return { runner: runner.name, test: { ...reporting(kept, runner), notes } };
}

const needsNoManager = (step: string): boolean => !/\$\{?npm_/.test(step);

function reporting(steps: string[], runner: Runner): Omit<TestProposal, "notes"> {
  const several = steps.filter((step) => runner.call.test(step)).length > 1;
  const fileOf = (suffix: number | string): string =>
    `${REPORT_NAME}${several ? `-${suffix}` : ""}.${runner.format === "junit" ? "xml" : "tap"}`;
  const commands = steps.map((step, index) =>
    runner.call.test(step) ? withReport(step, runner, fileOf(index + 1)) : step,
  );
  return {
    commands: [LOCAL_PROGRAMS, ...commands],
    report: { format: runner.format, ...(runner.flags && { path: fileOf("*") }) },
  };
}

function defaultCommand(installed: Record<string, string>): string {
  const name = ["vitest", "jest", "mocha"].find((runner) => installed[runner]);
  if (name) return name;
  throw new InputError("package.json has no test script. Add one, commit it, and run veto init again");
}
