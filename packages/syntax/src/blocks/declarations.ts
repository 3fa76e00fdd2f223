import type { Node } from "../tree.ts";

/** An export only names what is declared elsewhere. A value is declared or assigned. An effect is any other. */
export type StatementKind = "import" | "export" | "value" | "effect";

/** What a language's statements declare, and which parts of its source have no bearing on a run. */
export interface Declarations {
  /** Types of nodes that only wrap the declarations in them. */
  wrappers: RegExp;
  /** For a statement outside any function. */
  kindOf(statement: Node): StatementKind;
  /** Where such a statement's names can be used, if that is not by everyone or by a framework's convention. */
  privateTo(statement: Node, name: string): "file" | "project" | undefined;
  /** Whether other packages could use the name, were its file their way in. */
  isExported(statement: Node, name: string): boolean;
  /** Whether this is a type, or a part of one, that is gone by the time the program runs. */
  isErased(node: Node): boolean;
  /** Matches the type that switches the checker off, each time that it occurs. */
  anyType: RegExp;
  /** Whether the node is a cast to that type. */
  castsToAny(node: Node): boolean;
  /** Whether a compiler, a bundler or a runner acts on this comment. */
  isDirective(comment: Node): boolean;
}
