import { posix } from "node:path";
import type { Edit } from "../../edit.ts";
import type { Imports, PathIndex } from "../../imports/imports.ts";
import {
  fileAt,
  indexAt,
  mapped,
  moduleAt,
  pathsByCompiler,
  settingsAt,
  sourcesBehind,
  stringsIn,
} from "./packages.ts";
import { specifierAt } from "./tests.ts";

const isRelative = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);

function relative(importer: string, path: string): string {
  const specifier = posix.relative(`/${posix.dirname(importer)}`, `/${path}`);
  return specifier.startsWith("../") ? specifier : `./${specifier}`;
}

async function withoutAlias(importer: string, specifier: string, index: PathIndex): Promise<string> {
  if (isRelative(specifier) || specifier.startsWith("node:")) return specifier;
  const folder = posix.dirname(importer);
  const config = index.nearest("tsconfig.json", folder) ?? index.nearest("jsconfig.json", folder);
  const candidates = config ? await pathsByCompiler(specifier, config, index) : [];
  const manifest = index.nearest("package.json", folder);
  if (manifest) {
    // Bundlers keep their aliases in code, which by custom gives these meanings.
    const custom = { "@/*": "src/*", "~/*": "src/*", "$lib/*": "src/lib/*" };
    const targets = [...mapped(specifier, (await settingsAt(manifest, index)).imports), ...mapped(specifier, custom)];
    candidates.push(...targets.map((target) => posix.join(posix.dirname(manifest), target)));
  }
  const path = candidates.find((candidate) => moduleAt(candidate, index.paths));
  return path === undefined ? specifier : relative(importer, path);
}

async function entriesAt(manifest: string, subpath: string, index: PathIndex): Promise<string[]> {
  const { exports, main } = await settingsAt(manifest, index);
  const hasSubpaths = Object.keys(exports ?? {}).some((key) => key.startsWith("."));
  const named = mapped(`.${subpath}`, hasSubpaths ? exports : { ".": exports });
  return sourcesBehind(posix.dirname(manifest), [...named, ...stringsIn(subpath || main)], index);
}

async function resolveOne(importer: string, written: string, index: PathIndex): Promise<string[]> {
  const { paths } = index;
  const folder = posix.dirname(importer);
  const specifier = await withoutAlias(importer, written, index);
  if (isRelative(specifier)) {
    const path = posix.join(folder, specifier.replace(/[?#].*/, ""));
    const file = /(^|\/)\.{0,2}$/.test(specifier) ? undefined : fileAt(path, paths);
    if (file) return [file];
    const manifest = posix.join(path, "package.json");
    const entries = paths.has(manifest) ? await entriesAt(manifest, "", index) : [];
    return entries.length > 0 ? entries : [indexAt(path, paths) ?? []].flat();
  }
  // A package may import itself by its name.
  const manifest = index.nearest("package.json", folder);
  const name = manifest && (await settingsAt(manifest, index)).name;
  if (!manifest || typeof name !== "string" || !`${specifier}/`.startsWith(`${name}/`)) return [];
  return entriesAt(manifest, specifier.slice(name.length), index);
}

const follow: Imports["follow"] = async (nodes, moves, index) => {
  const edits: Edit[] = [];
  for (const string of nodes.flatMap((node) => specifierAt(node) ?? [])) {
    const specifier = await withoutAlias(string.path, string.text.slice(1, -1), index);
    const path = posix.join(posix.dirname(string.path), specifier);
    const from = isRelative(specifier) && moduleAt(path, index.paths);
    const to = from && moves.get(from);
    if (!to) continue;
    // The extension is spelled as it was: left out, as it is, or as it is once compiled.
    const own = posix.extname(to);
    const compiled = /\.[cm]?jsx?$/.test(path) ? own.replace("ts", "js") : "";
    const text = relative(string.path, to.slice(0, to.length - own.length)) + (from === path ? own : compiled);
    edits.push({ start: string.start + 1, end: string.end - 1, text: text.replace(/["'`\\$]/g, "\\$&") });
  }
  return edits;
};

/** The sources behind all that a package.json offers. With no such field, Node loads the index. */
async function entryFiles(path: string, index: PathIndex): Promise<string[]> {
  const manifest = index.nearest("package.json", posix.dirname(path));
  if (!manifest) return [];
  const { exports, main, module, browser } = await settingsAt(manifest, index);
  const entries = stringsIn([exports, main, module, browser]);
  const folder = posix.dirname(manifest);
  const below = (entry: string): string[] => {
    const start = posix.join(folder, entry.replace(/\*.*/, ""));
    const starts = [start, start.replace(/(^|\/)(dist|build|lib)\//, "$1src/")];
    return [...index.paths].filter((other) =>
      starts.some((prefix) => `./${other}`.startsWith(prefix) || other.startsWith(prefix)),
    );
  };
  return [
    ...sourcesBehind(folder, entries.length > 0 ? entries : ["index", "src/index"], index),
    ...entries.filter((entry) => entry.includes("*")).flatMap(below),
  ];
}

export const imports: Imports = {
  resolve: async ({ path }, specifiers, index) =>
    (await Promise.all(specifiers.map((specifier) => resolveOne(path, specifier, index)))).flat(),
  withoutAlias,
  follow,
  handsOn:
    /\bexport\s*\*|\bimport\s*\*|\.\.\.\s*(require\(|\w+\s*[,}])|(exports(\.\w+)?\s*=|:)\s*require\(|\b(const|let|var) \w+\s*=\s*require\(|Object\.assign\(/,
  entryFiles,
};
