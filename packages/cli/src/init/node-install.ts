import { findProgram } from "@veto/installation";
import { dependenciesOf, type PackageJson, readPackageJson } from "./package-json.ts";
import type { Project } from "./project.ts";
import type { BootstrapProposal } from "./proposal.ts";

export type Manager = "npm" | "pnpm" | "yarn";

const LOCKFILES: Record<Manager, string[]> = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};
const SETTINGS: Record<Manager, string[]> = {
  pnpm: [".npmrc", "pnpm-workspace.yaml", ".pnpmfile.cjs", "patches/**"],
  yarn: [".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn/**"],
  npm: [".npmrc"],
};
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepublish", "prepare"];
/** Install scripts that are common, and do nothing outside a developer's checkout or a release. */
const NEEDS_NO_SOURCE = /^(husky( install)?|not-in-publish \|\| .*)$/;

export function managerOf({ paths }: Project, { packageManager }: PackageJson): Manager {
  const managers: Manager[] = ["pnpm", "yarn", "npm"];
  const named = managers.find((manager) => packageManager.startsWith(`${manager}@`));
  return named ?? managers.find((manager) => LOCKFILES[manager].some((file) => paths.has(file))) ?? "npm";
}

export async function proposeInstall(
  project: Project,
  root: PackageJson,
  env: NodeJS.ProcessEnv,
): Promise<BootstrapProposal | undefined> {
  const hasWorkspaces = root.workspaces !== undefined || project.paths.has("pnpm-workspace.yaml");
  if (!hasWorkspaces && Object.keys(dependenciesOf(root)).length === 0) return undefined;

  const manager = managerOf(project, root);
  const lockfiles = LOCKFILES[manager].filter((file) => project.paths.has(file));
  const run = await installCommand(manager, lockfiles.length > 0, project, root, env);
  const notes = lockfiles.length > 0 ? [] : ["No lockfile is committed, so two installs may get different versions."];

  const nested = hasWorkspaces ? [...project.paths].filter((path) => path.endsWith("/package.json")) : [];
  // A fixture may be broken on purpose, and is no workspace.
  const workspaces: PackageJson[] = [];
  for (const path of nested) workspaces.push(await readPackageJson(project, path).catch(() => root));
  const reason = project.paths.has("binding.gyp")
    ? "it builds an addon"
    : [root, ...workspaces].map(needOfSource).find(Boolean);
  if (reason) return { run, notes: [...notes, `There are no inputs, so every commit is installed afresh: ${reason}.`] };
  const inputs = [hasWorkspaces ? "**/package.json" : "package.json", ...LOCKFILES[manager], ...SETTINGS[manager]];
  return { run, inputs, notes };
}

function needOfSource(manifest: PackageJson): string | undefined {
  const script = INSTALL_SCRIPTS.find(
    (name) => manifest.scripts[name] && !NEEDS_NO_SOURCE.test(manifest.scripts[name]),
  );
  if (script) return `the ${script} script may read any file`;
  const isLocal = Object.values(dependenciesOf(manifest)).some((range) => /^(file:|link:|portal:|\.\.?\/)/.test(range));
  return isLocal ? "a dependency is a path in this repository" : undefined;
}

async function installCommand(
  manager: Manager,
  isLocked: boolean,
  project: Project,
  root: PackageJson,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  if (manager === "npm") return `npm ${isLocked ? "ci" : "install --no-package-lock"} --no-audit --no-fund`;
  const pinned = /^\w+@(\d[\w.-]*)/.exec(root.packageManager)?.[1];
  const isBerry =
    manager === "yarn" && (pinned ? !pinned.startsWith("1.") : /^__metadata:/m.test(await project.read("yarn.lock")));
  if (isBerry) {
    // The tests then find their runner in node_modules/.bin, and need no yarn.
    const yarn = `npx --yes --package @yarnpkg/cli-dist@${pinned ?? 4} yarn`;
    return `YARN_NODE_LINKER=node-modules ${yarn} install ${isLocked ? "--immutable" : "--no-immutable"}`;
  }
  const program = findProgram(manager, env)
    ? manager
    : `npx --yes ${manager}@${pinned ?? (manager === "yarn" ? 1 : 10)}`;
  return `${program} install${isLocked ? " --frozen-lockfile" : ""}`;
}
