import type { Declarations } from "../../blocks/declarations.ts";
import type { Node } from "../../tree.ts";

const NAMES = String.raw`([\w$.]+|\{[\w$\s,:.]*\}?|require\([^()]*\)(\.\w+)?)`;
const EXPORT = new RegExp(String.raw`^((module\.)?exports(\.[\w$]+)? ?=|export default) ?${NAMES};?$|^export (\{|\*)`);
const IMPORT = /^import\b[^(]|^(const|let|var) [^=]+= ?(await )?(require|import)\(["'][^"']*["']\)(\.[\w$]+)*;?$/;
/** A name that is given a literal is a value, although it may look like a list of names. */
const LITERAL = /[=:] ?(\d|true\b|false\b|null\b|undefined\b)|^export default (\d|true\b|false\b)/;
const ERASED =
  /^(type_\w+|interface_declaration|asserts_annotation|ambient_declaration|implements_clause|(function|abstract_method|method|index)_signature|empty_statement)$/;

/** `constructor(private a)` declares a field. */
const isModifier = ({ type, parent }: Node): boolean =>
  /^(accessibility_modifier|override_modifier|readonly)$/.test(type) && !parent?.type.endsWith("_parameter");

export const declarations: Declarations = {
  wrappers: /^export_statement$/,
  kindOf({ type, brief, parts, end, start }) {
    if (IMPORT.test(brief)) return /^import ?["']/.test(brief) ? "effect" : "import";
    const isList =
      end - start <= brief.length * 4 || parts[0]?.parts[1]?.parts.every(({ parts }) => parts.length === 0);
    if (EXPORT.test(brief) && !LITERAL.test(brief) && isList !== false) return "export";
    const isAssignment = parts[0]?.type === "assignment_expression" || type === "export_statement";
    return isAssignment || /declaration$|definition$|^internal_module$/.test(type) ? "value" : "effect";
  },
  privateTo({ type, parent, brief }, name) {
    if (parent?.type === "class_body")
      return name.startsWith("#") ? "file" : /^private /.test(brief) ? "project" : undefined;
    if (parent?.type !== "program" || !type.endsWith("declaration")) return undefined;
    // What a plain script declares is global.
    return parent.parts.some((part) => /^(import|export|module\.exports|exports)\b/.test(part.brief))
      ? "file"
      : "project";
  },
  isExported: ({ brief }, name) => !/^[_#]/.test(name) && !brief.startsWith("private "),
  isErased(node) {
    const { type, parent, previous } = node;
    if (type === "type_assertion") return false;
    if (parent?.role === "wrapper" && parent.type !== "parenthesized_expression") return previous !== undefined;
    if (/^(import|export)_statement$/.test(type))
      return /^(import type [^=,]|export (type|interface|declare) )/.test(node.brief);
    // The name of a class is a `type_identifier` too.
    return (ERASED.test(type) && type !== "type_identifier") || isModifier(node);
  },
  anyType: /\bany\b/g,
  castsToAny: ({ type, parts }) =>
    (type === "as_expression" && /^any\b/.test(parts[1]?.brief ?? "")) ||
    (type === "type_assertion" && parts[0]?.brief === "<any>"),
  isDirective: ({ text }) =>
    /<reference\b|<amd-|@jsx|@flow|-environment|@ngInject|webpack[A-Z]|@vite-ignore|__(PURE|NO_SIDE_EFFECTS)__|#(if|else|endif)\b|@ts-check/.test(
      text,
    ),
};
