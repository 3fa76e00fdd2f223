import { posix } from "node:path";
import { InputError, messageOf, validate } from "@veto/core";
import { z } from "zod";
import type { Project } from "../project.ts";

const texts = z.record(z.string(), z.string()).catch({});
const globs = z.array(z.string());
const packageSchema = z.object({
  name: z.string().catch(""),
  packageManager: z.string().catch(""),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
  main: z.unknown().optional(),
  exports: z.unknown().optional(),
  bin: z.unknown().optional(),
  mocha: z.unknown().optional(),
});

type PackageJson = z.infer<typeof packageSchema>;

/** The root's package, whose folder is ".", or a workspace. */
export interface Package extends PackageJson {
  folder: string;
}

export async function readPackage(project: Project, folder: string): Promise<Package> {
  return { folder, ...(await readPackageJson(project, posix.join(folder, "package.json"))) };
}

async function readPackageJson(project: Project, path: string): Promise<PackageJson> {
  const text = await project.read(path);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${project.prefix}${path} is not JSON: ${messageOf(error)}`, { cause: error });
  }
  return validate(packageSchema, json, project.prefix + path);
}

export function dependenciesOf({
  dependencies,
  devDependencies,
  optionalDependencies,
}: PackageJson): Record<string, string> {
  return { ...dependencies, ...optionalDependencies, ...devDependencies };
}
