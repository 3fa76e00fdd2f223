import { posix } from "node:path";
import { checkedPath, commonFolder, only, relativeTo, TreePaths } from "../tree-paths.ts";
import type { Coverage, Lines, Origin } from "./measures.ts";

/** Where a Java package lies in a tree. */
const SOURCE_ROOT = /(?:^|\/)src\/(?:(?!test\/)\w+\/(?:java|kotlin|scala|groovy)\/)?$/;

/** Gathers the lines of the files that the reports name. */
export class FileLines {
  readonly files = new Map<string, Lines>();
  readonly origins = new Map<string, Origin>();
  readonly #root: string;
  readonly #ambiguous = new Set<string>();
  #report = new Map<string, Lines>();

  constructor(root: string) {
    this.#root = root;
  }

  /** The lines of a file of the report at hand, to be marked. `sources` are the folders that it may lie in. */
  of(written: string, origin: Origin = "relative", sources: string[] = []): Lines {
    const folders = [...new Set(sources.map((source) => posix.normalize(`${source}/`)))];
    const isWhole = posix.isAbsolute(checkedPath(written)) || written.startsWith("file:");
    const whole = folders.length === 1 && !isWhole ? folders[0] + written : written;
    const path = relativeTo(this.#root, whole);
    if (folders.length > 1 && !isWhole)
      this.origins.set(
        path,
        folders.map((one) => relativeTo(this.#root, one)),
      );
    else if (!isWhole && !posix.isAbsolute(whole)) this.origins.set(path, origin);
    const lines = this.#report.get(path) ?? new Map();
    this.#report.set(path, lines);
    return lines;
  }

  /** Two reports add up for one file. If they give one relative path different lines, they mean two files. */
  endReport(): void {
    for (const [path, lines] of this.#report) {
      const earlier = this.files.get(path);
      const differs = earlier && (earlier.size !== lines.size || [...lines.keys()].some((line) => !earlier.has(line)));
      if (differs && this.origins.has(path)) this.#ambiguous.add(path);
      for (const [line, isCovered] of earlier ?? []) mark(lines, line, isCovered);
      if (this.#ambiguous.has(path)) this.files.delete(path);
      else this.files.set(path, lines);
    }
    this.#report = new Map();
  }
}

export function mark(lines: Lines | undefined, line: number, isCovered: boolean): void {
  if (Number.isSafeInteger(line) && line > 0) lines?.set(line, isCovered || lines.get(line) === true);
}

const trees = new WeakMap<object, TreePaths>();

/**
 * The lines of a file of the tree, or undefined if the report does not name it beyond doubt. With `treePaths`, which
 * are all the tree's files, it also finds a file that the report names from a subfolder, and tells namesakes apart.
 */
export function linesOfFile(coverage: Coverage, treePath: string, treePaths?: Iterable<string>): Lines | undefined {
  const { files = new Map<string, Lines>(), origins } = coverage;
  if (files.has(treePath) && !origins?.has(treePath)) return files.get(treePath);
  const tree = treePaths && (trees.get(treePaths) ?? new TreePaths(treePaths));
  if (treePaths && tree) trees.set(treePaths, tree);
  const name = `/${posix.basename(treePath)}`;
  const meant = [...(origins ?? [])].filter(([path, origin]) => {
    if (!`/${path}`.endsWith(name)) return false;
    if (tree) return fileMeant(path, origin, tree) === treePath;
    return isLikely(path, origin, treePath, files);
  });
  return files.get(only(meant)?.[0] ?? "");
}

function fileMeant(path: string, origin: Origin, tree: TreePaths): string | undefined {
  if (origin === "import") return tree.imported(path);
  if (typeof origin === "string") return tree.endingIn(path);
  return only(origin.map((folder) => posix.join(folder, path)).filter((joined) => tree.has(joined)));
}

function isLikely(path: string, origin: Origin, treePath: string, files: Map<string, Lines>): boolean {
  if (typeof origin !== "string") return origin.some((folder) => posix.join(folder, path) === treePath);
  if (path === treePath) return true;
  if (origin === "package") return treePath.endsWith(path) && SOURCE_ROOT.test(treePath.slice(0, -path.length));
  // What stands before the tree's path must be the module's, which every path of the profile starts with.
  const module = path.slice(0, -treePath.length);
  return origin === "import" && path.endsWith(`/${treePath}`) && commonFolder(files.keys()).startsWith(module);
}
