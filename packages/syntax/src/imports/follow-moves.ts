import { posix } from "node:path";
import { type Edit, edited } from "../edit.ts";
import type { Language, Source } from "../language.ts";
import { specifierAt } from "../tests/languages/javascript.ts";
import { absolute } from "../tests/languages/python.ts";
import { field, fields, type Node, parse, textAt } from "../tests/node.ts";
import { renamedModules } from "../tests/walk/files.ts";
import { fileAt, indexAt } from "./javascript.ts";
import { indexOf } from "./path-index.ts";

type Moves = ReadonlyMap<string, string>;
type Follower = (nodes: Node[], moves: Moves, basePaths: ReadonlySet<string>) => Edit[];

const replace = ({ start, end }: Node, text: string): Edit => ({ start, end, text });
const inQuotes = ({ start, end }: Node, text: string): Edit => ({ start: start + 1, end: end - 1, text });

const javascript: Follower = (nodes, moves, basePaths) =>
  nodes.flatMap((node) => {
    const string = specifierAt(node);
    const specifier = string?.text.slice(1, -1) ?? "";
    if (!string || !specifier.startsWith(".")) return [];
    const folder = posix.dirname(node.path);
    const path = posix.join(folder, specifier);
    const from = fileAt(path, basePaths) ?? indexAt(path, basePaths);
    const to = from && moves.get(from);
    if (!from || !to) return [];
    // The extension is spelled as it was: left out, as it is, or as it is once compiled.
    const extension =
      from === path ? posix.extname(to) : /\.[cm]?jsx?$/.test(path) ? posix.extname(to).replace("ts", "js") : "";
    const relative = posix.relative(`/${folder}`, `/${to.slice(0, to.length - posix.extname(to).length)}`) + extension;
    return inQuotes(string, (relative.startsWith("../") ? relative : `./${relative}`).replace(/["'`\\$]/g, "\\$&"));
  });

const python: Follower = (nodes, moves) => {
  const renames = renamedModules(
    new Map([...moves].filter(([from, to]) => from.endsWith(".py") && to.endsWith(".py"))),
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

const go: Follower = (nodes, moves, basePaths) => {
  const folders = new Map<string, string>();
  for (const folder of new Set([...moves.keys()].map(posix.dirname))) {
    const files = indexOf(basePaths)
      .inFolder(folder)
      .filter((path) => /(?<!_test)\.go$/.test(path));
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

const java: Follower = (nodes, moves) => {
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

const FOLLOWERS: Partial<Record<Language, Follower>> = {
  javascript,
  typescript: javascript,
  tsx: javascript,
  python,
  go,
  java,
};

/** The text of a base's test file, with its imports and the targets of its mocks led to where their files have moved. */
export async function followMoves(source: Source, moves: Moves, basePaths: ReadonlySet<string>): Promise<string> {
  const parsed = moves.size > 0 ? await parse(source) : undefined;
  return edited(source.text, (parsed && FOLLOWERS[parsed.language]?.(parsed.nodes, moves, basePaths)) ?? []);
}
