import { setImmediate } from "node:timers/promises";
import { renamedModules } from "../../imports/imports.ts";
import { languageOf } from "../../languages/list.ts";
import type { Parsed } from "../../parse.ts";
import { checkDepth, evaluate, guess, isolated, record, TooComplex } from "./context.ts";
import { guard } from "./guards.ts";
import type { Context, Declared, File, Frame, Project, Scope } from "./model.ts";
import { RULES } from "./rules.ts";
import { combine } from "./value.ts";

/** How much work a file may take for each of its nodes before helpers and tables are no longer followed. */
const THOROUGH_WORK_PER_NODE = 30;
const THOROUGH_WORK = 50_000;
const MAX_THOROUGH_WORK = 500_000;
/** Lowering recurses, so this is what keeps the stack small. */
const MAX_NESTING = 400;

export const lineageOf = (test: Declared | undefined): Declared[] => (test ? [...lineageOf(test.parent), test] : []);

/**
 * Reads what each file declares and asserts. The files may import one another, and `moves` gives the modules that
 * they import their new names.
 */
export async function walkFiles(
  trees: (Parsed & { aliases?: File["aliases"] })[],
  moves: ReadonlyMap<string, string> = new Map(),
): Promise<File[]> {
  const files = trees.map((parsed): File => {
    const { dialect } = parsed.language;
    const hasMessageFirst = dialect.hasMessageFirst(parsed);
    return {
      path: parsed.root.path,
      parsed,
      dialect,
      hasMessageFirst,
      aliases: parsed.aliases,
      declared: new Map(),
      facts: [],
    };
  });
  const byName = new Map(
    files.flatMap((file) =>
      file.dialect.namesOf(moves.get(file.path) ?? file.path).map((name) => [name, file] as const),
    ),
  );
  const renames = renamedModules(moves, (path) => languageOf(path)?.dialect.namesOf(path) ?? []);
  const project: Project = {
    rules: RULES,
    depth: 0,
    renamed: (module) => renames.get(module) ?? module,
    namesIn(module) {
      const file = byName.get(module);
      return file && (file.scope ?? walk(file, project)).names;
    },
  };
  for (const file of files) {
    await setImmediate();
    if (!file.scope) walk(file, project);
  }
  return files;
}

function walk(file: File, project: Project): Scope {
  const scope: Scope = { names: new Map() };
  const top: Frame = { kind: "test", guards: [], returns: [] };
  const thoroughWork = Math.min(
    THOROUGH_WORK + THOROUGH_WORK_PER_NODE * file.parsed.downward.length,
    MAX_THOROUGH_WORK,
  );
  const state = { file, top, work: 0, thoroughWork, undo: [], written: new Map() };
  const later = { hooks: [], tests: [], functions: [] };
  file.scope = scope;
  try {
    if (file.parsed.depth > MAX_NESTING) throw new TooComplex();
    isolated({ project, walk: state, file, scope, frame: top, calls: 0, later }, (context) => {
      evaluate(checkDepth(file.dialect.lower(file.parsed.root), context), context, "statement");
      context.later.functions.push(() => file.declared.size === 0 && recordData(context));
    });
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    file.isTooComplex = true;
    file.facts = [];
  }
  switchOffOthers(file);
  return scope;
}

/** A file with no tests may hold the tables and expected values of others. */
function recordData(context: Context): void {
  const { names } = context.scope;
  for (const [name, value] of [...names, ...(names.get("exports")?.fields ?? [])]) {
    const rows = value.rows ?? (value.isPrimitive || (value.isRecord && name !== "exports") ? [value] : []);
    for (const row of rows.filter(({ closure }) => !closure))
      record(guess(combine(name.replace("exports.", ""), [row])), row.node ?? context.file.parsed.root, context);
  }
}

function switchOffOthers({ declared, facts }: File): void {
  if (![...declared.values()].some(({ only }) => only)) return;
  for (const fact of facts)
    if (fact.test && !lineageOf(fact.test).some(({ only }) => only)) fact.guards.push(guard("only"));
}
