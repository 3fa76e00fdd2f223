import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { attributeFilesIn, isBlob, leavesOf, MODES, readBlobs, type TreeEntry } from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Sandbox } from "@veto/sandbox";
import { applyEdits, copyInto } from "./edits.ts";
import type { Side } from "./run.ts";
import type { Trees } from "./trees.ts";
import { digestsOfAnyVersion, digestWithoutVersion, mayBearOnVersions, VERSIONED } from "./versions.ts";

/** The files of one side that `bootstrap.inputs` matches. */
export interface Inputs {
  /** Each one's path, mode and hash. */
  files: string[][];
  /** The same, but for the versions of the project's own packages, where no dependency depends on them. */
  filesOfAnyVersion: string[][];
  /** The paths of those in which the two differ. */
  versioned: string[];
  /** The paths of those that come from a submodule or from LFS. */
  inContent: string[];
  writeTo(sandbox: Sandbox): Promise<void>;
  /** Takes the files that state the version out of the install's layer. False if what is left may depend on it. */
  removeVersions(layer: string): Promise<boolean>;
}

/** Where package managers put what they fetch. */
const DEPENDENCIES = /^(?:node_modules|\.veto-cache|\.yarn|\.pnp\..*)$/;

/** Undefined if bootstrap sees the whole tree. */
export async function inputsOf(trees: Trees, side: Side): Promise<Inputs | undefined> {
  const { rules, repository } = trees.options;
  const { bootstrap } = rules;
  if (!bootstrap?.inputs) return undefined;
  const isInput = matcherOf(bootstrap.inputs);
  const snapshot = trees.snapshot(side);
  const entries = leavesOf(snapshot.tree).filter((entry) => isBlob(entry) && isInput(entry.path));
  const content = await trees.contents.of(snapshot);
  const fetched = content?.files.filter(([path]) => isInput(path)) ?? [];

  const bearing = entries.filter(({ path, mode }) => mayBearOnVersions(path) && mode !== MODES.link);
  const texts = await readBlobs(
    repository.mirror,
    bearing.map(({ hash }) => hash),
  );
  const digests = digestsOfAnyVersion(new Map(bearing.map(({ path }, index) => [path, String(texts[index])])));
  const suitsAnyVersion = !/version/i.test(bootstrap.run) && digests.size > 0;
  const listed = (hashOf: (entry: TreeEntry) => string): string[][] => [
    ...[...entries, ...attributeFilesIn(snapshot.tree)].map((entry) => [entry.key, entry.mode, hashOf(entry)]),
    ...fetched,
  ];
  return {
    files: listed(({ hash }) => hash),
    filesOfAnyVersion: listed(({ path, hash }) => (suitsAnyVersion && digests.get(path)) || hash),
    versioned: suitsAnyVersion ? [...digests.keys()] : [],
    inContent: fetched.map(([path]) => path),
    async writeTo(sandbox) {
      await applyEdits(sandbox, repository, snapshot.tree, new Map(entries.map((entry) => [entry.path, entry])));
      for (const [path, mode] of fetched) await copyInto(sandbox, content?.layer.content ?? "", path, mode);
    },
    async removeVersions(layer) {
      const given = new Set([...VERSIONED, ...entries.map(({ path }) => path), ...fetched.map(([path]) => path)]);
      if (!suitsAnyVersion || !(await holdsOnly(layer, "", given))) return false;
      for (const [path, digest] of digests) {
        const text = await readFile(join(layer, path), "utf8").catch(() => "");
        if (digestWithoutVersion(text) !== digest) return false;
      }
      for (const path of digests.keys()) await rm(join(layer, path));
      return true;
    },
  };
}

/** Whether the install has written nothing but dependencies beside these files, and made none of them a link. */
async function holdsOnly(layer: string, folder: string, given: ReadonlySet<string>): Promise<boolean> {
  for (const entry of await readdir(join(layer, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (DEPENDENCIES.test(entry.name)) continue;
    const isKnown = entry.isDirectory() ? await holdsOnly(layer, path, given) : entry.isFile() && given.has(path);
    if (!isKnown) return false;
  }
  return true;
}
