import type { Declarations } from "../../blocks/declarations.ts";
import { NEVER } from "../../tree.ts";

const SERIALIZATION = /^((read|write)(Object\w*|Resolve|Replace)|serial\w+)$/;

export const declarations: Declarations = {
  wrappers: /^enum_body_declarations$/,
  kindOf({ type }) {
    if (type === "import_declaration") return "import";
    if (type === "package_declaration") return "export";
    return /^(static_initializer|block)$/.test(type) ? "effect" : "value";
  },
  privateTo({ type, brief }, name) {
    // Libraries read the fields of an object by reflection.
    const isUnseen = type === "method_declaration" || /^private static /.test(brief);
    return brief.startsWith("private ") && isUnseen && !SERIALIZATION.test(name) ? "file" : undefined;
  },
  isExported: ({ brief, parent }) =>
    /\b(public|protected) /.test(brief.split("(")[0] ?? "") || parent?.type === "interface_body",
  isErased: () => false,
  anyType: NEVER,
  castsToAny: () => false,
  // The compiler reads such an escape even in a comment, where it may end the line.
  isDirective: ({ text }) => text.includes("\\u"),
};
