import { isWritten } from "../node/calls.ts";
import { dropNeedlessCoverage } from "../node/coverage.ts";
import { managerOf, proposeInstall } from "../node/install.ts";
import { RUNNERS } from "../node/invocation.ts";
import type { Manager } from "../node/managers/manager.ts";
import { npm } from "../node/managers/npm.ts";
import { usesPlugAndPlay } from "../node/managers/yarn.ts";
import { needsBuild } from "../node/needs-build.ts";
import { dependenciesOf, type Package, readPackage } from "../node/package-json.ts";
import { type Chore, type Part, partOf, partsOf, programsAbove, type Surroundings } from "../node/parts.ts";
import { nodeTest } from "../node/runners/node-test.ts";
import { tap } from "../node/runners/tap.ts";
import { tape } from "../node/runners/tape.ts";
import { type CallScript, words } from "../node/scripts.ts";
import { stepsFrom } from "../node/steps.ts";
import { testFilesOf } from "../node/test-files.ts";
import { workspacesOf } from "../node/workspaces.ts";
import type { Project } from "../project.ts";
import type { Proposal, Stack, StepProposal } from "../proposal.ts";

const SOURCES = ["**/*.{js,cjs,mjs,ts,cts,mts}"];
/** The scripts that may serve as each step. */
const OFFERED = {
  build: /^build$/,
  lint: /^((test:)?lint|lint:(check|ci)|check:lint)$/,
  types: /^(type[:-]?check|(check|lint)[:-]?types|(test:)?(types|typescript)(:check)?|type-tests|tsc)$/,
};

export const node: Stack = async (project) => {
  if (!project.paths.has("package.json")) return undefined;
  const root = await readPackage(project, ".");
  const workspaces = await workspacesOf(project, root);
  const bootstrap = await proposeInstall(project, root, workspaces);
  // Only an install brings another manager.
  const manager = bootstrap ? managerOf(project, root) : npm;
  const { callScript } = manager;
  const around = await surroundingsOf(project, root, workspaces.packages, callScript);
  const parts = testParts(root, around);
  if (parts.length === 0) return undefined;

  const suites = parts.filter((part) => part.kind === "suite");
  await dropNeedlessCoverage(project, suites);
  const files = testFilesOf(project, suites);
  if (!parts.some(({ kind }) => kind === "build") && (await needsBuild(project, root, workspaces.packages, files))) {
    parts.unshift(buildPart(root, around, manager));
  }
  const { steps, test } = await stepsFrom(project, parts, { workspaces, callScript, files });
  const offered = Object.entries(OFFERED).flatMap(([step, pattern]): [string, StepProposal][] => {
    const script = Object.keys(root.scripts).find((name) => pattern.test(name));
    // A script that the test script reaches has its step already, perhaps under another name.
    if (!script || steps[step] || parts.some((part) => part.owner === root && part.script === script)) return [];
    return [[step, { run: callScript({ script }), needs: steps.build ? ["build"] : [] }]];
  });
  const runners = [...new Set(suites.map(({ invocation }) => invocation.runner.name))];
  const withManager = (named: [string, StepProposal][]): Proposal["steps"] =>
    Object.fromEntries(named.map(([name, step]) => [name, givenManager(step, manager)]));
  return {
    found: `${managerOf(project, root).name} and ${runners.join(", ") || "its test script"}`,
    bootstrap,
    steps: withManager(Object.entries(steps)),
    test: givenManager(test, manager),
    offered: withManager(offered),
  };
};

/** The root's build script, or else those of the workspaces. */
function buildPart(root: Package, around: Surroundings, manager: Manager): Chore {
  const build = { kind: "build", script: "build", owner: root, setUp: [] as string[], isCall: true } as const;
  if (!root.scripts.build) {
    const builders = around.workspaces.filter(({ scripts }) => scripts.build);
    const calls = builders.map((owner) => ({ owner, script: "build", extra: "" }));
    return {
      ...build,
      command: manager.everywhere(
        "build",
        builders.map(({ folder }) => folder),
      ),
      calls,
    };
  }
  const [only, ...others] = partsOf({ owner: root, script: "build", extra: "" }, around);
  const calls = only?.kind !== "suite" && others.length === 0 ? only?.calls : undefined;
  return { ...build, command: manager.callScript({ script: "build" }), calls };
}

/** Bootstrap leaves any manager but npm among the root's programs. */
function givenManager(step: StepProposal, { offline }: Manager): StepProposal {
  if (!offline) return step;
  const setUp = `${words("export", `PATH="${programsAbove(step.dir ?? ".")}:$PATH"`, ...offline)}\n`;
  return { ...step, run: setUp + step.run, select: step.select && setUp + step.select };
}

/** The root's test script, or else those of the workspaces, or else a runner that the project has. */
function testParts(root: Package, around: Surroundings): Part[] {
  const owners = isWritten(root.scripts, "test")
    ? [root]
    : around.workspaces.filter(({ scripts }) => isWritten(scripts, "test"));
  if (owners.length > 0) return owners.flatMap((owner) => partsOf({ owner, script: "test", extra: "" }, around));
  const installed = RUNNERS.find((runner) => runner !== tape && dependenciesOf(root)[runner.name])?.name;
  const command = installed ?? (around.ownRunner === nodeTest ? "node --test" : undefined);
  return command ? [partOf(command, { owner: root, script: "test", setUp: [] }, around)] : [];
}

async function surroundingsOf(
  project: Project,
  root: Package,
  workspaces: Package[],
  callScript: CallScript,
): Promise<Surroundings> {
  const checkOnly = new Set<string>();
  for (const path of project.find(["**/{ts,js}config*.json"])) {
    if (/^[^/\n]*"noEmit"\s*:\s*true/m.test(await project.read(path))) checkOnly.add(path);
  }
  const library = [tape, tap].find(({ name }) => dependenciesOf(root)[name]);
  // A file that uses one of these prints TAP unasked.
  const ownRunner = library
    ? { ...library, flags: () => "" }
    : (await project.mentions("['\"]node:test['\"]", SOURCES))
      ? nodeTest
      : undefined;
  return { project, workspaces, callScript, ownRunner, addsModules: await usesPlugAndPlay(project), checkOnly };
}
