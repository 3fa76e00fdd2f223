import type { Declarations } from "../../blocks/declarations.ts";
import { NEVER } from "../../tree.ts";

export const declarations: Declarations = {
  wrappers: NEVER,
  kindOf(statement) {
    const { type, brief } = statement;
    if (/^(use|extern_crate)_declaration$/.test(type)) return brief.startsWith("pub") ? "export" : "import";
    if (type === "mod_item" && !statement.get("body")) return "export";
    return /_item$|^macro_definition$|^associated_type$/.test(type) && !type.includes("attribute") ? "value" : "effect";
  },
  privateTo({ type, brief, parent }, name) {
    const holder = parent?.parent;
    const isOfTrait = holder?.type === "trait_item" || holder?.get("trait") !== undefined;
    const isItem = /^(function|const|static|struct|enum|type)_item$/.test(type);
    return isItem && !isOfTrait && !brief.startsWith("pub ") && name !== "main" ? "project" : undefined;
  },
  isExported: ({ brief, parent }) => brief.startsWith("pub ") || parent?.parent?.type === "trait_item",
  isErased: () => false,
  anyType: NEVER,
  castsToAny: () => false,
  isDirective: () => false,
};
