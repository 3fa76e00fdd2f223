import type { Project } from "../project.ts";
import type { BootstrapProposal } from "../proposal.ts";
import { bun } from "./managers/bun.ts";
import type { Manager } from "./managers/manager.ts";
import { npm } from "./managers/npm.ts";
import { pnpm } from "./managers/pnpm.ts";
import { yarn } from "./managers/yarn.ts";
import { dependenciesOf, type Package } from "./package-json.ts";
import type { Workspaces } from "./workspaces.ts";

export const MANAGERS = [pnpm, yarn, npm, bun];
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepublish", "prepare"];
/** Install scripts that are common, and do nothing outside a developer's checkout or a release. */
const NEEDS_NO_SOURCE = /^(husky( install)?|simple-git-hooks|npx (-y )?only-allow \w+|not-in-publish \|\| .*)$/;

export function managerOf({ paths }: Project, { packageManager }: Package): Manager {
  return (
    MANAGERS.find(({ name }) => packageManager.startsWith(`${name}@`)) ??
    MANAGERS.find(({ lockfiles }) => lockfiles.some((file) => paths.has(file))) ??
    (paths.has("pnpm-workspace.yaml") ? pnpm : npm)
  );
}

export async function proposeInstall(
  project: Project,
  root: Package,
  { packages }: Workspaces,
): Promise<BootstrapProposal | undefined> {
  const manager = managerOf(project, root);
  const callsManager = manager !== npm && Object.values(root.scripts).some((text) => text.includes(manager.name));
  if (packages.length === 0 && Object.keys(dependenciesOf(root)).length === 0 && !callsManager) return undefined;

  const lockfile = manager.lockfiles.find((file) => project.paths.has(file));
  const run = manager.install({
    lock: lockfile && (await project.read(lockfile)),
    pinned: /^\w+@(\d[\w.-]*)/.exec(root.packageManager)?.[1],
  });
  const notes = lockfile ? [] : ["No lockfile is committed, so two installs may get different versions."];
  const reason = [root, ...packages].map((one) => needOfSource(project, one)).find(Boolean);
  if (reason) return { run, notes: [...notes, `bootstrap.inputs is not set, since ${reason}.`] };
  const manifests = packages.length > 0 ? ["**/package.json", ...packages.flatMap(programsOf)] : ["package.json"];
  return { run, inputs: [...manifests, ...manager.lockfiles, ...manager.settings], notes };
}

/** A manager links a workspace's program only if the file is there. */
function programsOf({ folder, bin }: Package): string[] {
  const files = typeof bin === "string" ? [bin] : Object.values(Object(bin));
  return files.map((file) => `${folder}/${String(file).replace(/^\.\//, "")}`).filter((path) => !path.includes("../"));
}

function needOfSource(project: Project, one: Package): string | undefined {
  if (project.paths.has(`${one.folder}/binding.gyp`.replace(/^\.\//, ""))) return "it builds an addon";
  const script = INSTALL_SCRIPTS.find((name) => one.scripts[name] && !NEEDS_NO_SOURCE.test(one.scripts[name]));
  if (script) return `the ${script} script may read any file`;
  const isLocal = Object.values(dependenciesOf(one)).some((range) => /^(file:|link:|portal:|\.\.?\/)/.test(range));
  return isLocal ? "a dependency is a path in this repository" : undefined;
}
