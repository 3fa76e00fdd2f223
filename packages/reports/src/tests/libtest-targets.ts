import { posix } from "node:path";
import { only, type TreePaths } from "../tree-paths.ts";

/** What cargo says on standard error about the test binary that it starts. */
export interface Target {
  /** Tells its tests from those of the same names in other binaries. */
  suite: string;
  /** The root of its modules, where that is known. */
  file: string | undefined;
}

export const UNKNOWN_TARGET: Target = { suite: "", file: undefined };

const RUNNING = /^\s+Running (unittests )?(\S+\.rs) \(.*?([\w-]+)-[\da-f]{16}(?:\.exe)?\)$/;

/** Undefined for any other line. */
export function targetIn(line: string, tree: TreePaths | undefined): Target | undefined {
  if (!/^\s+(?:Running|Doc-tests) /.test(line)) return undefined;
  const [, isUnit, source, name = ""] = RUNNING.exec(line) ?? [];
  if (source === undefined) return UNKNOWN_TARGET;
  // The source's path starts at its package, which is usually in a folder of the crate's name.
  const found = tree?.allEndingIn(source) ?? (isUnit ? [] : [source]);
  const named = found.filter((path) => `/${path.replaceAll("-", "_")}`.endsWith(`/${name}/${source}`));
  const suite = !isUnit ? source : source === "src/lib.rs" ? name : `${name} (${source})`;
  return { suite, file: only(found) ?? only(named) };
}

/** The file of the innermost of a test's modules that has one of its own. */
export function fileOfTest({ file }: Target, name: string, tree: TreePaths | undefined): string | undefined {
  if (file === undefined || !tree) return file;
  let [found, folder] = [file, posix.dirname(file)];
  for (const module of name.split("::", 20).slice(0, -1)) {
    folder = `${folder}/${module}`;
    found = [`${folder}.rs`, `${folder}/mod.rs`].find((path) => tree.has(path)) ?? found;
  }
  return found;
}
