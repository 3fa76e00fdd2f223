import { readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { isBlob, leavesOf, MODES } from "@veto/git";
import { matcherOf } from "@veto/globs";
import type { Sandbox } from "@veto/sandbox";
import { applyEdits } from "./edits.ts";
import type { Side } from "./run.ts";
import type { Trees } from "./trees.ts";

/** The files of one side that `bootstrap.inputs` matches. */
export interface Inputs {
  /** Each one's path, mode and hash. */
  files: string[][];
  /** The paths of those that come from a submodule or from LFS. */
  inContent: string[];
  writeTo(sandbox: Sandbox): Promise<void>;
}

/** Undefined if bootstrap sees the whole tree. */
export async function inputsOf(trees: Trees, side: Side): Promise<Inputs | undefined> {
  const { rules, repository } = trees.options;
  const isInput = rules.bootstrap?.inputs && matcherOf(rules.bootstrap.inputs);
  if (!isInput) return undefined;
  const snapshot = trees.snapshot(side);
  const entries = leavesOf(snapshot.tree).filter((entry) => isBlob(entry) && isInput(entry.path));
  const content = await trees.contents.of(snapshot);
  const fetched = content?.files.filter(([path]) => isInput(path)) ?? [];
  return {
    files: [...entries.map(({ key, mode, hash }) => [key, mode, hash]), ...fetched],
    inContent: fetched.map(([path]) => path),
    async writeTo(sandbox) {
      await applyEdits(sandbox, repository.mirror, new Map(entries.map((entry) => [entry.path, entry])));
      for (const [path, mode] of fetched) {
        const file = join(content?.layer.content ?? "", path);
        const executable = mode === MODES.executable;
        await sandbox.write(
          path,
          mode === MODES.link ? { link: readlinkSync(file) } : { bytes: readFileSync(file), executable },
        );
      }
    },
  };
}
