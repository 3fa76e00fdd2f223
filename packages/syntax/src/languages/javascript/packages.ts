import { posix } from "node:path";
import JSON5 from "json5";
import { LRUCache } from "lru-cache";
import type { PathIndex } from "../../imports/imports.ts";
import type { Readable } from "../../source.ts";

type Settings = Record<string, unknown>;

const EXTENSIONS = [".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json"];
const MAX_DEPTH = 8;

/** The file that a path names, with or without its extension, or by the name that it has once compiled. */
export function fileAt(path: string, paths: ReadonlySet<string>): string | undefined {
  const compiled = [path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"), path.replace(/\.js$/, ".tsx")];
  return [path, ...compiled, ...EXTENSIONS.map((extension) => path + extension)].find((it) => paths.has(it));
}

export const indexAt = (folder: string, paths: ReadonlySet<string>): string | undefined =>
  fileAt(posix.join(folder, "index"), paths);

export const moduleAt = (path: string, paths: ReadonlySet<string>): string | undefined =>
  fileAt(path, paths) ?? indexAt(path, paths);

export function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  return depth < MAX_DEPTH ? Object.values(value ?? {}).flatMap((it) => stringsIn(it, depth + 1)) : [];
}

/** By text. Every import below a package.json asks for it, and so does each part of the harness. */
const parsed = new LRUCache<string, Settings>({
  maxSize: 2 ** 22,
  sizeCalculation: (_, text) => text.length + 1024,
  memoMethod(text) {
    try {
      return { ...JSON5.parse(text) };
    } catch {
      // The runner reports a broken file; here it only holds nothing.
      return {};
    }
  },
});

export const parseSettings = (text: string): Settings => parsed.memo(text);

export async function settingsAt(path: string, files: Readable): Promise<Settings> {
  return parseSettings((await files.text(path)) ?? "");
}

/** An entry that is built, such as `dist/index.js`, stands for its source. */
export function sourcesBehind(folder: string, entries: string[], { paths }: PathIndex): string[] {
  return entries.flatMap((entry) => {
    if (/\.d\.[cm]?ts$/.test(entry)) return [];
    const source = entry.replace(/^(\.\/)?(dist|build|lib)\//, "src/").replace(/\.[cm]?js$/, "");
    return moduleAt(posix.join(folder, entry), paths) ?? moduleAt(posix.join(folder, source), paths) ?? [];
  });
}

/** What `name` becomes by a table whose keys and values may hold one `*`. The longest key that matches wins. */
export function mapped(name: string, table: unknown): string[] {
  for (const [key, targets] of Object.entries(table ?? {}).sort(([a], [b]) => b.length - a.length)) {
    const [start = "", end] = key.split("*");
    if (end === undefined ? name !== key : !name.startsWith(start) || !name.endsWith(end)) continue;
    const middle = name.slice(start.length, name.length - (end?.length ?? 0));
    return stringsIn(targets).map((target) => target.replace("*", () => middle));
  }
  return [];
}

/** The paths that a tsconfig.json, or one that it extends or refers to, gives a specifier. */
export async function pathsByCompiler(specifier: string, config: string, index: PathIndex): Promise<string[]> {
  const configs = new Set([config]);
  const found: string[] = [];
  for (const path of configs) {
    const { compilerOptions, extends: parents, references } = await settingsAt(path, index);
    const { baseUrl, paths }: Settings = Object(compilerOptions);
    const root = posix.join(posix.dirname(path), typeof baseUrl === "string" ? baseUrl : ".");
    const targets = [...mapped(specifier, paths), ...(baseUrl === undefined ? [] : [specifier])];
    found.push(...targets.map((target) => posix.join(root, target)));
    for (const other of stringsIn([parents, references])) {
      const file = fileAt(posix.join(posix.dirname(path), other), index.paths);
      if (file && configs.size < MAX_DEPTH) configs.add(file);
    }
  }
  return found;
}
