// A release edits the versions of a project's own packages, which mostly do not matter to what is installed.
import { digestOf } from "@veto/core";
import { z } from "zod";

/** The files in the root that state the project's version. */
export const VERSIONED = ["package.json", "package-lock.json", "npm-shrinkwrap.json"];
const SETTINGS = [".npmrc", "pnpm-workspace.yaml"];
const OWN_SCRIPTS = /^(?:(?:pre|post)?(?:install|prepare)|prepublish)$/;
/** With these, a package manager copies a package of the project, version and all. */
const COPIES = /"(?:file|portal):|"injected"|inject-?workspace-?packages/i;
const ANY_VERSION = /^workspace:[*^~]$/;

const manifestSchema = z.looseObject({
  name: z.string().optional(),
  scripts: z.record(z.string(), z.unknown()).optional(),
  packages: z.record(z.string(), z.looseObject({})).optional(),
});
type Manifest = z.output<typeof manifestSchema>;

const isOfWorkspace = (path: string): boolean => path.endsWith("/package.json");

export function mayBearOnVersions(path: string): boolean {
  return VERSIONED.includes(path) || SETTINGS.includes(path) || isOfWorkspace(path);
}

/** Of the files that `mayBearOnVersions`, those whose version does not count, each with a digest of the rest. */
export function digestsOfAnyVersion(texts: ReadonlyMap<string, string>): Map<string, string> {
  const manifests = new Map([...texts].map(([path, text]) => [path, manifestIn(text)]));
  const asked = new Set([...manifests.values()].flatMap(namesAskedByVersion));
  const isCopied = [...texts.values()].some((text) => COPIES.test(text));
  const digests = new Map<string, string>();
  for (const [path, manifest] of manifests) {
    if (SETTINGS.includes(path)) continue;
    const digest = digestOfRest(manifest);
    if (digest === undefined && VERSIONED.includes(path)) return new Map();
    const counts = isOfWorkspace(path) && (isCopied || asked.has(manifest?.name ?? ""));
    if (digest !== undefined && !counts) digests.set(path, digest);
  }
  return digests;
}

/** Undefined for a file that cannot be read, and for a package whose install runs a script of its own. */
export function digestWithoutVersion(text: string): string | undefined {
  return digestOfRest(manifestIn(text));
}

/** It takes the version out of `manifest`. */
function digestOfRest(manifest: Manifest | undefined): string | undefined {
  if (!manifest || Object.keys(manifest.scripts ?? {}).some((name) => OWN_SCRIPTS.test(name))) return undefined;
  delete manifest.version;
  delete manifest.packages?.[""]?.version;
  // As text, since the order of conditions in `exports` counts.
  return digestOf(JSON.stringify(manifest));
}

function namesAskedByVersion(manifest: Manifest | undefined): string[] {
  const lists = Object.entries(manifest ?? {}).filter(([field]) => /dependencies$/i.test(field));
  const ranges = lists.flatMap(([, list]) => Object.entries(Object(list)));
  return ranges.flatMap(([name, range]) => (ANY_VERSION.test(String(range)) ? [] : name));
}

function manifestIn(text: string): Manifest | undefined {
  try {
    return manifestSchema.parse(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return undefined;
  }
}
