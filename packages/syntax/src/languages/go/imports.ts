import { posix } from "node:path";
import { replace } from "../../edit.ts";
import type { Imports } from "../../imports/imports.ts";
import { field, NEVER } from "../../tree.ts";

const resolve: Imports["resolve"] = async ({ path }, imports, index) => {
  const manifest = index.nearest("go.mod", posix.dirname(path));
  const module = /^\s*module\s+"?([^\s"]+)/m.exec((await index.text(manifest)) ?? "")?.[1];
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

const follow: Imports["follow"] = (nodes, moves, index) => {
  const folders = new Map<string, string>();
  for (const folder of new Set([...moves.keys()].map(posix.dirname))) {
    const files = index.inFolder(folder).filter((path) => /(?<!_test)\.go$/.test(path));
    const [to, other] = new Set(files.map((path) => posix.dirname(moves.get(path) ?? path)));
    if (to && !other && to !== folder) folders.set(folder, to);
  }
  return nodes.flatMap((node) => {
    const string = node.type === "import_spec" ? field(node, "path") : undefined;
    const specifier = string?.text.slice(1, -1) ?? "";
    const [from, to] = [...folders].find(([folder]) => specifier.endsWith(`/${folder}`)) ?? [];
    if (!string || !from || !to) return [];
    const alias = field(node, "name") ? "" : `${posix.basename(from).replace(/\W/g, "")} `;
    return replace(string, `${alias}"${posix.join(specifier.slice(0, -from.length), to)}"`);
  });
};

export const imports: Imports = {
  resolve,
  withoutAlias: (_, specifier) => specifier,
  handsOn: NEVER,
  entryFiles: (path) => (/(^|\/)(internal|cmd)\//.test(path) ? [] : [path]),
  follow,
};
