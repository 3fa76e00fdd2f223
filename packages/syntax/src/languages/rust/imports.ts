import { posix } from "node:path";
import type { Imports } from "../../imports/imports.ts";

const resolve: Imports["resolve"] = async ({ path }, imports, index) => {
  const manifest = index.nearest("Cargo.toml", posix.dirname(path));
  const text = (await index.text(manifest)) ?? "";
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

export const imports: Imports = {
  resolve,
  withoutAlias: (_, specifier) => specifier,
  handsOn: /^\s*pub (mod |use [^;]*\*)/m,
  entryFiles: (path, index) => [index.nearest("lib.rs", posix.dirname(path)) ?? []].flat(),
  // Tests name modules, and a crate keeps those by `pub use` when their files move.
  follow: () => [],
};
