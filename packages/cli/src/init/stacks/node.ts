import { isWritten } from "../node/calls.ts";
import { managerOf, proposeInstall } from "../node/install.ts";
import { RUNNERS } from "../node/invocation.ts";
import { findIsolated } from "../node/isolation.ts";
import { needsBuild } from "../node/needs-build.ts";
import { dependenciesOf, type Package, readPackage } from "../node/package-json.ts";
import { type Part, partOf, partsOf, type Surroundings } from "../node/parts.ts";
import { nodeTest } from "../node/runners/node-test.ts";
import { tap } from "../node/runners/tap.ts";
import { tape } from "../node/runners/tape.ts";
import { stepsFrom } from "../node/steps.ts";
import { testFilesOf } from "../node/test-files.ts";
import { workspacesOf } from "../node/workspaces.ts";
import type { Project } from "../project.ts";
import type { Stack } from "../proposal.ts";
import { quoted } from "../shell.ts";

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
  const parts = testParts(root, await surroundingsOf(project, root, workspaces.packages));
  if (parts.length === 0) return undefined;

  const suites = parts.filter((part) => part.kind === "suite");
  const files = testFilesOf(project, suites);
  if (!parts.some(({ kind }) => kind === "build") && (await needsBuild(project, root, workspaces.packages, files))) {
    const builders = root.scripts.build ? [root] : workspaces.packages.filter(({ scripts }) => scripts.build);
    const build = { kind: "build", script: "build", command: "npm run build", isCall: true } as const;
    parts.unshift(...builders.map((owner) => ({ ...build, owner, setUp: [] })));
  }
  const { steps, test } = stepsFrom(parts, workspaces, files, await findIsolated(project, suites));
  const offered = Object.entries(OFFERED).flatMap(([step, pattern]) => {
    const script = Object.keys(root.scripts).find((name) => pattern.test(name));
    // A script that the test script reaches has its step already, perhaps under another name.
    if (!script || steps[step] || parts.some((part) => part.owner === root && part.script === script)) return [];
    return [[step, { run: `npm run ${quoted(script)}`, needs: steps.build ? ["build"] : [] }]];
  });
  const runners = [...new Set(suites.map(({ invocation }) => invocation.runner.name))];
  return {
    found: `${managerOf(project, root).name} and ${runners.join(", ") || "its test script"}`,
    bootstrap: await proposeInstall(project, root, workspaces),
    steps,
    test,
    offered: Object.fromEntries(offered),
  };
};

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

async function surroundingsOf(project: Project, root: Package, workspaces: Package[]): Promise<Surroundings> {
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
  return { project, workspaces, ownRunner, checkOnly };
}
