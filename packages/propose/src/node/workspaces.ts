import { posix } from "node:path";
import { parseYamlDocuments, validate } from "@veto/core";
import { z } from "zod";
import type { Project } from "../project.ts";
import { dependenciesOf, type Package, readPackage } from "./package-json.ts";

export interface Workspaces {
  /** The folders' globs, as the project states them. */
  globs: string[];
  /** Each comes after those that it depends on. */
  packages: Package[];
}

const PNPM_FILE = "pnpm-workspace.yaml";
const pnpmWorkspaceSchema = z.object({ packages: z.array(z.string()).nullish() });

export async function workspacesOf(project: Project, root: Package): Promise<Workspaces> {
  const [document = {}] = parseYamlDocuments(await project.read(PNPM_FILE), PNPM_FILE);
  const ofPnpm = validate(pnpmWorkspaceSchema, document, PNPM_FILE).packages ?? [];
  const globs = [...root.workspaces, ...ofPnpm].map((glob) => glob.replace(/^(!?)\.\/|\/$/g, "$1"));
  const manifests = globs.filter((glob) => glob !== ".").map((glob) => `${glob}/package.json`);
  const paths = manifests.length > 0 ? project.find([...manifests, "!**/node_modules/**", "!package.json"]) : [];
  const packages: Package[] = [];
  for (const path of paths) packages.push(await readPackage(project, posix.dirname(path)));
  return { globs, packages: dependenciesFirst(packages) };
}

function dependenciesFirst(packages: Package[]): Package[] {
  const byName = new Map(packages.map((one) => [one.name, one]));
  const seen = new Set<Package>();
  const visit = (one: Package | undefined): Package[] => {
    if (!one || seen.has(one)) return [];
    seen.add(one);
    return [...Object.keys(dependenciesOf(one)).flatMap((name) => visit(byName.get(name))), one];
  };
  return packages.flatMap(visit);
}
