import type { Declarations } from "../../blocks/declarations.ts";
import { ancestorsOf, NEVER } from "../../tree.ts";

export const declarations: Declarations = {
  wrappers: NEVER,
  kindOf({ type, brief }) {
    if (type === "import_declaration") return /[ (]_ "/.test(brief) ? "effect" : "import";
    return type === "package_clause" ? "export" : "value";
  },
  privateTo: (_, name) => (/^(?!init$|main$)[a-z]/.test(name) ? "project" : undefined),
  isExported: (_, name) => /^[A-Z]/.test(name),
  isErased: () => false,
  anyType: NEVER,
  castsToAny: () => false,
  isDirective(comment) {
    // With cgo, comments hold C.
    const usesC = ancestorsOf(comment)[0]
      ?.parts.slice(0, 20)
      .some(({ brief }) => brief === 'import "C"');
    return usesC || /^\/\/(go:|line |export | ?\+\w+| ?(Unordered o|O)utput:)/.test(comment.text);
  },
};
