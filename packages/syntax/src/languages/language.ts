import type { Declarations } from "../blocks/declarations.ts";
import type { Probes } from "../blocks/probes.ts";
import type { Style } from "../canary/style.ts";
import type { Harness } from "../harness/harness.ts";
import type { Imports } from "../imports/imports.ts";
import type { Table } from "../mutants/table.ts";
import type { Source } from "../source.ts";
import type { Dialect } from "../tests/dialect.ts";
import type { Doctests } from "../tests/examples.ts";
import type { Node, Role } from "../tree.ts";
import type { Signs } from "../tricks/signs.ts";

/**
 * All that Veto knows of one language. No member is optional, here or below: where a language has no such thing it
 * says so, and the compiler names whatever a new language has left out.
 */
export interface Language {
  name: string;
  /** Matches the path of a source file. */
  paths: RegExp;
  /** Undefined for a text that the parser must not be given. */
  readerFor(source: Source): Reader | undefined;
  /** The types of the grammar's nodes that have each role, with spaces between them. */
  roles: Record<Role, string>;
  layout: Layout;
  imports: Imports;
  declarations: Declarations;
  probes: Probes;
  dialect: Dialect;
  canary: Style;
  signs: Signs;
  harness: Harness;
}

/** How to read one file. */
export interface Reader {
  /** The specifier of a tree-sitter grammar. The build copies each one that the source spells out. */
  grammar: string;
  /** The file's text, with spaces in place of whatever is not in this language. */
  code: string;
  /** What else the file holds that bears on the program, such as a component's template. */
  rest: string;
  table: Table;
}

/** Where a project keeps what. */
export interface Layout {
  /** Globs of what runners take for a test or its data, wherever it lies. */
  tests: string[];
  /** Globs that suggest tests, and that a program may also give to a part of itself. */
  testLike: string[];
  /** Globs of code beside the program, which its tests are not expected to reach. */
  auxiliary: string[];
  /** The names of the files that describe a package. Tests may name one, but it is no fixture. */
  manifests: string[];
  /** Matches the path of a file that is imported by its folder's or its package's name. */
  entries: RegExp;
  /** Tells the items that exist only for tests. Undefined if the program's files hold no tests. */
  isTestItem: ((node: Node) => boolean) | undefined;
  /** The words in which a file names its package, and which change when it moves. */
  packageClause: RegExp;
  doctests: Doctests[];
  /** What runners may call a file in their reports, besides its path. */
  reportedAs(path: string): string[];
}
