import { type Edit, replace } from "../../edit.ts";
import { type Imports, renamedModules } from "../../imports/imports.ts";
import { field, fields, textAt } from "../../tree.ts";
import { absolute, dialect } from "./tests.ts";

/** Importing `a.b` runs `a/__init__.py` as well. */
const resolve: Imports["resolve"] = ({ path }, imports, index) =>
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

const follow: Imports["follow"] = (nodes, moves) => {
  const renames = renamedModules(
    new Map([...moves].filter(([from, to]) => from.endsWith(".py") && to.endsWith(".py"))),
    dialect.namesOf,
  );
  const plain = new Map<string, string>();
  const imports = nodes.flatMap((node): Edit[] => {
    if (!/^import_(from_)?statement$/.test(node.type)) return [];
    const written = field(node, "module_name");
    const from = written && absolute(written.text, node.path);
    const module = from && renames.get(from);
    const items = fields(node, "name").map((item) => ({
      name: textAt(item, "name") || item.text,
      alias: textAt(item, "alias"),
      item,
    }));
    const targetOf = (name: string): string | undefined => renames.get(from ? `${from}.${name}` : name);
    if (!items.some(({ name }) => targetOf(name))) return written && module ? [replace(written, module)] : [];
    const statements = items.map(({ name, alias, item }) => {
      const to = targetOf(name);
      if (!to) return written ? `from ${module ?? written.text} import ${item.text}` : `import ${item.text}`;
      if (alias || !name.includes(".")) return `import ${to} as ${alias || name}`;
      plain.set(name, to);
      return `import ${to}`;
    });
    // The lines below keep their numbers.
    return [replace(node, statements.join("; ") + "\n".repeat(node.endLine - node.line))];
  });
  const uses = nodes.flatMap((node): Edit[] => {
    const to = node.type === "attribute" && plain.get(node.text);
    if (to) return [replace(node, to)];
    const call = node.parent?.parent?.parent;
    if (node.type !== "string_content" || !/(patch(\.\w+)?|[a-z]attr|import_module)$/.test(textAt(call, "function")))
      return [];
    const prefix = node.text
      .split(".", 20)
      .map((_, last, names) => names.slice(0, last + 1).join("."))
      .findLast((it) => renames.has(it));
    return prefix ? [replace(node, renames.get(prefix) + node.text.slice(prefix.length))] : [];
  });
  return [...imports, ...uses];
};

export const imports: Imports = {
  resolve,
  withoutAlias: (_, specifier) => specifier,
  handsOn: /\bimport \*|^from \.+ import |^import /m,
  entryFiles: (path, index) =>
    index.endingIn("__init__.py").filter((it) => path.startsWith(it.slice(0, -"__init__.py".length))),
  follow,
};
