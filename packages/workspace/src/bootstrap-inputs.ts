import { readFile } from "node:fs/promises";
import { digestOf } from "@veto/core";
import { attributeFilesIn, isBlob, leavesOf, MODES, readBlobs, type TreeEntry } from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Sandbox } from "@veto/sandbox";
import { z } from "zod";
import { applyEdits, copyInto } from "./edits.ts";
import type { Side } from "./run.ts";
import type { Trees } from "./trees.ts";

/** The files of one side that `bootstrap.inputs` matches. */
export interface Inputs {
  /** Each one's path, mode and hash. */
  files: string[][];
  /** The same, but for the project's own version, on which no dependency depends. */
  filesOfAnyVersion: string[][];
  /** The paths of those that come from a submodule or from LFS. */
  inContent: string[];
  writeTo(sandbox: Sandbox): Promise<void>;
  /** After the install, takes away the files that state the version. False if what is left may depend on it. */
  removeVersions(sandbox: Sandbox): Promise<boolean>;
}

const VERSIONED = ["package.json", "package-lock.json", "npm-shrinkwrap.json"];
const OWN_SCRIPTS = /^(?:(?:pre|post)?(?:install|prepare)|prepublish)$/;
/** Commands that install dependencies or prepare for that, and cannot pass the version on. */
const PLAIN_COMMANDS = [
  /^(?:npx (?:-\S+ )*|corepack )?(?:npm|pnpm|yarn|bun)(?:@\S+)?(?: (?:ci|install|i))?(?: -\S+)*$/,
  /^(?:#.*|(?:export|mkdir|ln|cd|corepack) [^`(|;]*)?$/,
];

const manifestSchema = z.looseObject({
  scripts: z.record(z.string(), z.unknown()).optional(),
  packages: z.record(z.string(), z.looseObject({})).optional(),
});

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

  const versioned = entries.filter(({ path, mode }) => VERSIONED.includes(path) && mode !== MODES.link);
  const texts = await readBlobs(
    repository.mirror,
    versioned.map(({ hash }) => hash),
  );
  const digests = new Map(versioned.map(({ path }, index) => [path, digestWithoutVersion(String(texts[index]))]));
  const isPlain = bootstrap.run.split(/&&|\n/).every((part) => PLAIN_COMMANDS.some((plain) => plain.test(part.trim())));
  const suitsAnyVersion = isPlain && digests.size > 0 && ![...digests.values()].includes(undefined);
  const listed = (hashOf: (entry: TreeEntry) => string): string[][] => [
    ...[...entries, ...attributeFilesIn(snapshot.tree)].map((entry) => [entry.key, entry.mode, hashOf(entry)]),
    ...fetched,
  ];
  return {
    files: listed(({ hash }) => hash),
    filesOfAnyVersion: listed(({ path, hash }) => (suitsAnyVersion && digests.get(path)) || hash),
    inContent: fetched.map(([path]) => path),
    async writeTo(sandbox) {
      await applyEdits(sandbox, repository, snapshot.tree, new Map(entries.map((entry) => [entry.path, entry])));
      for (const [path, mode] of fetched) await copyInto(sandbox, content?.layer.content ?? "", path, mode);
    },
    async removeVersions(sandbox) {
      if (!suitsAnyVersion) return false;
      for (const [path, digest] of digests) {
        const file = await sandbox.locate(path);
        if (!file || digestWithoutVersion(await readFile(file, "utf8")) !== digest) return false;
      }
      for (const path of digests.keys()) await sandbox.remove(path);
      return true;
    },
  };
}

/** Undefined for a file that cannot be read, and for a project whose install runs a script of its own. */
function digestWithoutVersion(text: string): string | undefined {
  try {
    const { version: _, ...manifest } = manifestSchema.parse(JSON.parse(text.replace(/^\uFEFF/, "")));
    if (Object.keys(manifest.scripts ?? {}).some((name) => OWN_SCRIPTS.test(name))) return undefined;
    delete manifest.packages?.[""]?.version;
    // As text, since the order of conditions in `exports` counts.
    return digestOf(JSON.stringify(manifest));
  } catch {
    return undefined;
  }
}
