// Where a repository's projects lie. The root is ".".
import { posix } from "node:path";
import { MANAGERS } from "./node/install.ts";
import { readPackage } from "./node/package-json.ts";
import { workspacesOf } from "./node/workspaces.ts";
import type { Project } from "./project.ts";

/** What looks like a project there is a sample, a test's data or somebody else's code. */
const ASIDE =
  /(^|\/)(\..+|_.*|.*(fixture|example|sample|template)s?|tests?|testdata|e2e|demos?|docs?|website|bench(marks?|es)?|playground|vendor|third[-_]party|node_modules|dist)(\/|$)/i;
const PYTHON_SETTINGS = ["**/{pyproject.toml,setup.py,setup.cfg,pytest.ini,tox.ini,requirements*.txt}"];
const LOCKFILES = MANAGERS.flatMap(({ lockfiles }) => lockfiles);

export type FindFolders = (project: Project) => Promise<string[]> | string[];

const isBelow = (folder: string, above: string): boolean =>
  folder !== above && (above === "." || folder.startsWith(`${above}/`));

/** The outer ones come first. */
function foldersWith(project: Project, globs: string[]): string[] {
  const folders = new Set(project.find(globs).map((path) => posix.dirname(path)));
  return [...folders].filter((folder) => folder === "." || !ASIDE.test(folder)).sort(outerFirst);
}

function outerFirst(one: string, other: string): number {
  return Number(other === ".") - Number(one === ".") || (one < other ? -1 : 1);
}

function outermost(folders: string[]): string[] {
  return folders.filter((folder) => !folders.some((other) => isBelow(folder, other)));
}

/** For a tool whose outer project takes in those below it. */
export function outermostWith(name: string): FindFolders {
  return (project) => outermost(foldersWith(project, [`**/${name}`]));
}

/** A workspace belongs to its root. Below a package that has tests, another counts only if it has a lockfile. */
export async function nodeFolders(project: Project): Promise<string[]> {
  const folders: string[] = [];
  const tested: string[] = [];
  const members = new Set<string>();
  for (const folder of foldersWith(project, ["**/package.json"])) {
    if (members.has(folder)) continue;
    const own = project.within(folder);
    if (tested.some((other) => isBelow(folder, other)) && !LOCKFILES.some((file) => own.paths.has(file))) continue;
    const root = await readPackage(own, ".");
    const { packages } = await workspacesOf(own, root);
    for (const member of packages) members.add(posix.join(folder, member.folder));
    folders.push(folder);
    if (root.scripts.test || packages.length > 0) tested.push(folder);
  }
  return folders;
}

/** A Python project needs no manifest, so its tests say where it is. */
export async function pythonFolders(project: Project): Promise<string[]> {
  if (/^\[tool\.uv\.workspace\]/m.test(await project.read("pyproject.toml"))) return ["."];
  const marked = foldersWith(project, PYTHON_SETTINGS);
  const isAtRoot = project.find(["*.py"]).length > 0;
  const folders = project.find(["**/{test_*,*_test,conftest}.py"]).flatMap((path) => {
    const nearest = marked.findLast((folder) => isBelow(path, folder));
    if (nearest) return [nearest];
    const above = /^(.*?)\/tests?\//.exec(path)?.[1];
    if (!above || isAtRoot || /(^|\/)src(\/|$)/.test(above) || project.paths.has(`${above}/__init__.py`)) return ["."];
    return ASIDE.test(above) ? [] : [above];
  });
  return outermost([...new Set(folders)].sort(outerFirst));
}
