import { z } from "zod";

export interface Dependency {
  name: string;
  /** The program needs it, and not only its developers. */
  isRuntime: boolean;
  /** Where it comes from, if that is not the registry's package of this name. */
  source?: string | undefined;
  /** For a name that is only an alias: the package that it means. */
  standsFor?: string;
}

/** What a package's manifest says, in any stack. Releases are left out, since another one asks nothing. */
export interface Manifest {
  /** The package's own name. */
  name?: string | undefined;
  dependencies: Dependency[];
  /** What runs when the package is installed, by name. */
  installScripts?: Record<string, unknown>;
  /** The addresses of registries. */
  registries?: string[];
  /** All else that could alter the program. A description or a tool's settings are no part of it. */
  rest: unknown;
}

export type Table = Record<string, unknown>;

const tableSchema = z.record(z.string(), z.unknown()).catch({});

/** The table at a path of keys. Anything else there counts as an empty one. */
export function tableAt(data: unknown, ...keys: string[]): Table {
  return keys.reduce((table, key) => tableSchema.parse(table[key]), tableSchema.parse(data));
}

export function listAt(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textAt(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function without(table: Table, keys: RegExp): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !keys.test(key)));
}

export function addressesIn(text: string): string[] {
  return text.match(/\b[a-z][a-z+]{1,15}:\/\/[^\s"'<>,)\]}]+/gi) ?? [];
}
