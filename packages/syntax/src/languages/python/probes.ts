import { inserted, type Probes } from "../../blocks/probes.ts";
import type { Node } from "../../tree.ts";

/** It keeps the functions of `posix` for itself, since tests replace those of `os`. The recorder of calls runs code that no test does. */
const helper = (log: string): string => `
def _veto(id, seen=set(), os=__import__("posix"), modules=__import__("sys").modules):
    if id not in seen and not getattr(getattr(modules.get("veto_record"), "state", None), "is_describing", False):
        seen.add(id)
        file = os.open(${JSON.stringify(log)}, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        os.write(file, b"%d\\n" % id)
        os.close(file)
`;

const UNLINTED = "\n# flake8: noqa\n# ruff: noqa\n# pylint: skip-file\n# mypy: ignore-errors\n";
const COMPOUND = /_definition$|^(if|for|while|try|with|match)_statement$/;

/** A compound statement has to begin its line, so the lines below it move down by one. */
function ahead(node: Node, statement: string): string {
  return COMPOUND.test(node.type) ? `${statement}\n${node.indentation}` : `${statement}; `;
}

const isDocstring = ({ type, parts }: Node): boolean => type === "expression_statement" && parts[0]?.role === "string";

export const probes: Probes = {
  around({ head, first, arm }, { id }) {
    if (arm?.ternary || head.type === "lambda") return { node: first, before: `(_veto(${id}) or (`, after: "))" };
    const node = isDocstring(first) ? first.next : first;
    return node && { node, before: ahead(node, `_veto(${id})`), after: "" };
  },
  support({ root }, { id, log }) {
    const statement = `exec(${JSON.stringify(helper(log))}); _veto(${id})`;
    const first = root.parts.find((node) => !isDocstring(node) && node.type !== "future_import_statement");
    const start = first ? inserted(first.start, ahead(first, statement)) : inserted(root.end, `\n${statement}`);
    return [start, inserted(root.end, UNLINTED)];
  },
  reportsLoading: true,
};
