import type { Declarations } from "../../blocks/declarations.ts";

export const declarations: Declarations = {
  wrappers: /^decorated_definition$/,
  kindOf({ type, brief, parts }) {
    if (type.includes("import_")) return "import";
    if (/^__all__\b/.test(brief)) return "export";
    return type.endsWith("_definition") || parts[0]?.type === "assignment" ? "value" : "effect";
  },
  privateTo({ parent, role }, name) {
    // A base class may call such a method, or find such a subclass, and names that end in `_` are hooks.
    const isMember = parent?.type !== "module" && parent?.parent?.get("superclasses") !== undefined;
    return /^_\w*[^\W_]$/.test(name) && !isMember && role !== "class" ? "project" : undefined;
  },
  isExported: (_, name) => !/^_(?!_)/.test(name),
  isErased(node) {
    const { type, parent, scope } = node;
    // Dataclasses, and frameworks by way of their decorators, read annotations as the program runs.
    if (
      !scope ||
      scope.parent?.parts.some(({ role, brief }) => role === "mark" && !/^@(property|\w+method)$/.test(brief))
    )
      return false;
    if (parent?.type === "assignment" && parent.parent?.parent?.parent?.role === "class") return false;
    return type === "type" || type === "->" || (type === ":" && /^typed_|^assignment$/.test(parent?.type ?? ""));
  },
  anyType: /\bAny\b/g,
  castsToAny: ({ role, brief }) => role === "call" && /^(\w+\.)?cast\( ?["']?(\w+\.)?Any\b/.test(brief),
  isDirective: ({ text, line }) =>
    (line <= 2 && /^#!|coding[:=]/.test(text)) || /^# ?(\/\/\/|cython:|type: (?!ignore))/.test(text),
};
