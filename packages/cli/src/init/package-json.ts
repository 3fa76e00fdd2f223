import { InputError, messageOf, validate } from "@veto/core";
import { z } from "zod";
import type { Project } from "./project.ts";

const texts = z.record(z.string(), z.string()).catch({});
const packageSchema = z.object({
  packageManager: z.string().catch(""),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
  workspaces: z.unknown().optional(),
});

export type PackageJson = z.infer<typeof packageSchema>;

export async function readPackageJson(project: Project, path: string): Promise<PackageJson> {
  const text = await project.read(path);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${path} is not JSON: ${messageOf(error)}`, { cause: error });
  }
  return validate(packageSchema, json, path);
}

export function dependenciesOf({
  dependencies,
  devDependencies,
  optionalDependencies,
}: PackageJson): Record<string, string> {
  return { ...dependencies, ...optionalDependencies, ...devDependencies };
}
