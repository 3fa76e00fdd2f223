import { posix } from "node:path";
import { replace } from "../../edit.ts";
import type { Imports } from "../../imports/imports.ts";
import { NEVER } from "../../tree.ts";

const resolve: Imports["resolve"] = ({ path, text }, imports, index) => {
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

const follow: Imports["follow"] = (nodes, moves) => {
  const classOf = (path: string): string => path.replace(/^(.*\/)?(java|src)\/|\.java$/g, "").replaceAll("/", ".");
  const classes = new Map(
    [...moves].filter(([from]) => from.endsWith(".java")).map(([from, to]) => [classOf(from), classOf(to)]),
  );
  const header = nodes.find(({ type }) => type === "package_declaration");
  const own = header?.text.replace(/^package\s+|[\s;]/g, "");
  const simple = (name: string): string => name.slice(name.lastIndexOf(".") + 1);
  const qualified = nodes.filter((node) => node.type === "scoped_identifier" && classes.has(node.text));
  const names = nodes.filter(
    (node) => /^(type_)?identifier$/.test(node.type) && node.parent?.type !== "scoped_identifier",
  );
  const imported = new Map(qualified.map(({ text }) => [simple(text), simple(classes.get(text) ?? text)]));
  const uses = names.flatMap((node) => {
    // A class that has left the test's package is named in full.
    const isUse = node.field !== "name";
    const to = imported.get(node.text) ?? classes.get(`${own}.${node.text}`);
    return to && isUse && !to.endsWith("Test") ? replace(node, to) : [];
  });
  return [...qualified.map((node) => replace(node, classes.get(node.text) ?? node.text)), ...uses];
};

export const imports: Imports = {
  resolve,
  withoutAlias: (_, specifier) => specifier,
  handsOn: NEVER,
  entryFiles: (path) => (/\/(internal|impl)\//.test(path) ? [] : [path]),
  follow,
};
