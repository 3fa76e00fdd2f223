import { posix } from "node:path";
import { type Language, languageOf, type Source } from "../language.ts";
import { absolute } from "../tests/languages/python.ts";
import type { Outline } from "../tests/outline.ts";
import { resolveJavaScript } from "./javascript.ts";
import { indexOf, type PathIndex, type ReadText, withoutBom } from "./path-index.ts";

type Resolver = (
  source: Source,
  imports: string[],
  index: PathIndex,
  readText: ReadText,
) => Promise<string[]> | string[];

const javascript: Resolver = async ({ path }, imports, index, readText) =>
  (await Promise.all(imports.map((specifier) => resolveJavaScript(path, specifier, index, readText)))).flat();

/** Importing `a.b` runs `a/__init__.py` as well. */
const python: Resolver = ({ path }, imports, index) =>
  imports.flatMap((specifier) => {
    const names = absolute(specifier, path).split(".");
    const isRoot = (root: string): boolean => {
      if (specifier.startsWith(".") || root === "") return root === "";
      return (
        path.startsWith(root) || (/(^|\/)(src|lib|python)\/$/.test(root) && !index.paths.has(`${root}__init__.py`))
      );
    };
    return names.flatMap((_, last) => {
      const stem = names.slice(0, last + 1).join("/");
      return [`${stem}.py`, `${stem}/__init__.py`].flatMap((tail) =>
        index.endingIn(tail).filter((it) => isRoot(it.slice(0, -tail.length))),
      );
    });
  });

const go: Resolver = async ({ path }, imports, index, readText) => {
  const manifest = index.nearest("go.mod", posix.dirname(path));
  const module = /^\s*module\s+"?([^\s"]+)/m.exec(withoutBom(manifest && (await readText(manifest))))?.[1];
  const root = posix.dirname(manifest ?? "");
  const folders = imports.flatMap((specifier) => {
    if (module)
      return `${specifier}/`.startsWith(`${module}/`) ? posix.join(root, `.${specifier.slice(module.length)}`) : [];
    // With the module's name unknown, the longest end of the specifier that is a folder stands for it.
    const ends = specifier.split("/").map((_, first, names) => posix.join(root, ...names.slice(first + 1)));
    return ends.slice(0, -1).find((folder) => index.inFolder(folder).length > 0) ?? [];
  });
  const isTest = (it: string): boolean => it.endsWith("_test.go");
  const own = index.inFolder(posix.dirname(path)).filter((it) => isTest(path) || !isTest(it));
  return [...own, ...folders.flatMap(index.inFolder).filter((it) => !isTest(it))].filter((it) => it.endsWith(".go"));
};

const rust: Resolver = async ({ path }, imports, index, readText) => {
  const manifest = index.nearest("Cargo.toml", posix.dirname(path));
  const text = withoutBom(manifest && (await readText(manifest)));
  const crates = [...text.matchAll(/^\s*name\s*=\s*["']([\w-]+)/gm)].map(([, name]) => name?.replaceAll("-", "_"));
  const src = posix.join(posix.dirname(manifest ?? ""), "src");
  const isRoot =
    /(^|\/)(lib|main|mod|(tests|benches|examples|bin)\/[^/]+)\.rs$/.test(path) &&
    !/^src\/(.*\/)?tests\/(?!mod\.rs)/.test(path);
  const own = isRoot ? posix.dirname(path) : path.slice(0, -".rs".length);
  const filesOf = (module: string): string[] =>
    module === src ? [`${src}/lib.rs`] : [`${module}.rs`, `${module}/mod.rs`];
  return imports.flatMap((specifier) => {
    const [first = "", ...rest] = specifier.replace(/\s/g, "").split("::");
    const isCrate = crates.includes(first) || (first === "crate" && path.startsWith(`${src}/`));
    const start = isCrate ? src : posix.join(own, { self: ".", crate: ".", super: ".." }[first] ?? first);
    const modules = rest.map((_, last) =>
      posix.join(start, ...rest.slice(0, last + 1).map((name) => (name === "super" ? ".." : name))),
    );
    return [start, ...modules].flatMap(filesOf).filter((it) => index.paths.has(it));
  });
};

const java: Resolver = ({ path, text }, imports, index) => {
  const inPackage = (name: string): string[] =>
    index.foldersEndingIn(name.replaceAll(".", "/")).flatMap(index.inFolder);
  const imported = imports.flatMap((specifier) => {
    const names = specifier.split(".");
    const type = names.findIndex((name) => /^[A-Z]/.test(name));
    return type < 0
      ? inPackage(names.slice(0, -1).join("."))
      : index.endingIn(`${names.slice(0, type + 1).join("/")}.java`);
  });
  const name = /^\s*package\s+([\w.]+)/m.exec(text)?.[1];
  const folder = posix.dirname(path);
  const siblings = name
    ? inPackage(name)
    : [folder, folder.replace(/(^|\/)src\/test\//, "$1src/main/")].flatMap(index.inFolder);
  // A class of the same package needs no import, so it counts if it is named.
  const words = new Set(text.match(/\w+/g));
  const isVisible = (it: string): boolean => !/(^|\/)src\/main\//.test(path) || !/(^|\/)src\/test\//.test(it);
  return [...imported, ...siblings].filter(
    (it) => it.endsWith(".java") && words.has(posix.basename(it, ".java")) && isVisible(it),
  );
};

const RESOLVERS: Record<Language, Resolver> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python,
  go,
  rust,
  java,
};

/** The files of the tree that a file loads. `readText` is asked for package.json, go.mod and Cargo.toml. */
export async function resolveImports(
  source: Source,
  { imports }: Pick<Outline, "imports">,
  paths: ReadonlySet<string>,
  readText: ReadText = () => undefined,
): Promise<string[]> {
  const language = languageOf(source.path);
  const texts = new Map<string, ReturnType<ReadText>>();
  const readOnce: ReadText = (path) => (texts.has(path) ? texts : texts.set(path, readText(path))).get(path);
  const found = language ? await RESOLVERS[language](source, imports, indexOf(paths), readOnce) : [];
  return [...new Set(found)].filter((path) => path !== source.path);
}
