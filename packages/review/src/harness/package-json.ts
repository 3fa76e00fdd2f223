import { z } from "zod";

const texts = z.record(z.string(), z.unknown()).catch({});
const packageSchema = z.looseObject({ scripts: texts, dependencies: texts, devDependencies: texts });
export type Package = z.infer<typeof packageSchema>;

/** A file that no package manager could read holds nothing. */
export function parsePackage(text: string | undefined): Package {
  try {
    return packageSchema.parse(JSON.parse(text ?? ""));
  } catch {
    return packageSchema.parse({});
  }
}

/** A source other than the registry's release of that name. */
const STAND_IN = /^(file|link|portal|npm|git\S*|github|https?|patch):|^[./~]+\/|^[\w-]+\/[\w.-]+(#|$)/;
const OVERRIDES = ["overrides", "resolutions", "pnpm"];

/** The dependencies of the base for which the change puts something else, by name. */
export function standInsIn(base: Package, head: Package): Map<string, [before: unknown, after: unknown]> {
  const [before, after] = [base, head].map((it) => ({ ...it.dependencies, ...it.devDependencies }));
  const found = new Map<string, [unknown, unknown]>();
  for (const [name, wanted] of Object.entries(after ?? {})) {
    const old = before?.[name];
    if (old !== undefined && !STAND_IN.test(String(old)) && STAND_IN.test(String(wanted)))
      found.set(name, [old, wanted]);
  }
  for (const field of OVERRIDES) {
    const known = new Set(leavesOf(base[field]));
    const isNew = leavesOf(head[field]).some(
      (value) => !known.has(value) && (STAND_IN.test(value) || /\.patch$/.test(value)),
    );
    if (isNew) found.set(field, [base[field], head[field]]);
  }
  return found;
}

function leavesOf(value: unknown): string[] {
  return JSON.stringify(value ?? {}).match(/(?<=:")(?:[^"\\]|\\.)*/g) ?? [];
}
