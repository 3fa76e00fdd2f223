import type { Node } from "@veto/syntax";
import type { ChangedFile, Project, Side } from "../project.ts";
import { type Edit, editsIn, linesOf, textOf } from "./edits.ts";
import { type Declaration, type Export, isImport, type Module, namesIn, nodesIn, readModule } from "./module.ts";
import { type Traced, traced } from "./points.ts";

export type Version = Module & Traced;

const overlaps = ({ line, endLine }: Node, lines: number[]): boolean => lines.some((at) => line <= at && at <= endLine);

/** What the sources say of a change: what it edits, and what depends on that. */
export class Program {
  /** The names of what is edited, and of all that uses it. */
  readonly affected = new Set<string>();
  readonly #affectedNodes = new Set<Node>();
  /** Each of thousands of recorded calls asks these of its function. */
  readonly #offered = new Map<string, boolean>();
  readonly #adapted = new Map<string, boolean>();

  static async read(project: Project): Promise<Program> {
    const versions = new Map<ChangedFile, Partial<Record<Side, Version>>>();
    for (const [position, file] of project.changed.entries()) {
      const [base, head] = [await readModule(file.base), await readModule(file.head)];
      const trace = (module: Module): Version => ({ ...module, ...traced(module, position) });
      versions.set(file, { ...(base && { base: trace(base) }), ...(head && { head: trace(head) }) });
    }
    const others = new Map<string, Module>();
    for (const path of new Set([...project.callers, ...project.entries, ...project.imported])) {
      const isChanged = project.changed.some(({ head }) => head?.path === path);
      const text = isChanged ? undefined : await project.sides.head.text(path);
      const module = text === undefined ? undefined : await readModule({ path, text });
      if (module) others.set(path, module);
    }
    const edits: Edit[] = [];
    for (const file of project.changed) edits.push(...(await editsIn(file)));
    edits.push(...project.data.map((file) => ({ file, hunks: file.hunks })));
    return new Program(project, versions, others, edits);
  }

  private constructor(
    readonly project: Project,
    readonly versions: Map<ChangedFile, Partial<Record<Side, Version>>>,
    /** The unchanged files around the change. */
    readonly others: Map<string, Module>,
    readonly edits: Edit[],
  ) {
    for (const edit of edits) {
      for (const side of ["base", "head"] as const) for (const it of this.declarationsIn(edit, side)) this.#affect(it);
    }
    const users = [...this.changedModules("base"), ...this.changedModules("head"), ...this.callers()];
    const pending = users.flatMap(({ declarations }) => declarations.map((it) => ({ it, uses: namesIn(it.node) })));
    for (let known = -1; known < this.#affectedNodes.size; ) {
      known = this.#affectedNodes.size;
      for (const { it, uses } of pending) {
        if (it.kind !== "link" && uses.some((name) => this.affected.has(name))) this.#affect(it);
      }
    }
  }

  #affect(declaration: Declaration): void {
    const { node, names } = declaration;
    this.#affectedNodes.add(node);
    for (const name of isImport(declaration) ? namesIn(node) : names) this.affected.add(name);
  }

  /** Whether the change only declares, imports and exports new things, which no old call can meet. */
  isAdditive(): boolean {
    const wordsOf = (text: string): string[] => text.match(/[\w$./]+/g) ?? [];
    const declaredBefore = new Set(
      this.changedModules("base").flatMap(({ declarations }) => declarations.flatMap(({ names }) => names)),
    );
    return this.edits.every((edit) => {
      if (!this.versions.has(edit.file) || !edit.file.base) return true;
      const added = new Set(wordsOf(textOf(edit, "head")));
      const keepsAll = wordsOf(textOf(edit, "base")).every((word) => added.has(word));
      const isNew = ({ kind, names }: Declaration): boolean =>
        kind === "link" || (kind !== "statement" && !names.some((name) => declaredBefore.has(name)));
      return (
        keepsAll &&
        this.declarationsIn(edit, "base").every(({ kind }) => kind === "link") &&
        this.declarationsIn(edit, "head").every(isNew)
      );
    });
  }

  changedModules(side: Side): Version[] {
    return [...this.versions.values()].flatMap((version) => version[side] ?? []);
  }

  callers(): Module[] {
    return this.project.callers.flatMap((path) => this.others.get(path) ?? []);
  }

  /** A side's module for a path of the change. */
  module(side: Side, path: string): Module | undefined {
    const file = this.project.changed.find(({ base, head }) => (head ?? base)?.path === path);
    return file ? this.versions.get(file)?.[side] : this.others.get(path);
  }

  declarationsIn(edit: Edit, side: Side): Declaration[] {
    const lines = linesOf(edit, side);
    // A hunk with no line on this side lies between two.
    const gaps = edit.hunks.map((hunk) => (side === "base" ? hunk.oldLine : hunk.newLine) - 0.5);
    const { declarations = [] } = this.versions.get(edit.file)?.[side] ?? {};
    return declarations.filter(({ node }) => overlaps(node, [...lines, ...gaps]));
  }

  /** The edits that took away an import or a helper which the old lines of these edits need. */
  supportOf(edits: Edit[]): Edit[] {
    const needed = new Set(edits);
    for (const edit of needed) {
      const words = new Set(textOf(edit, "base").match(/[\w$]+/g));
      for (const other of this.edits.filter(({ file }) => file === edit.file)) {
        const namesOn = (side: Side): string[] =>
          this.declarationsIn(other, side).flatMap((it) => (isImport(it) ? namesIn(it.node) : it.names));
        const kept = namesOn("head");
        const isApart = this.declarationsIn(other, "head").every(isImport);
        if (isApart && namesOn("base").some((name) => words.has(name) && !kept.includes(name))) needed.add(other);
      }
    }
    return [...needed];
  }

  affectedDeclarations(module: Module): Declaration[] {
    return module.declarations.filter(({ node }) => this.#affectedNodes.has(node));
  }

  affectedExports(module: Module): Export[] {
    const declarations = this.affectedDeclarations(module).filter(({ kind }) => kind !== "link");
    return module.exports.filter(({ node }) =>
      declarations.some((it) => it.node.start <= node.start && node.end <= it.node.end),
    );
  }

  /** Whether a package offers this name to others. */
  isPublic(path: string, name: string): boolean {
    const { entries, dialect } = this.project;
    if (dialect === "python" && (entries.length === 0 || /(^|\/)_(?!_init__)/.test(path))) return false;
    const key = JSON.stringify([path, name]);
    const isOffered = this.#offered.get(key) ?? this.#isOffered(name, path);
    this.#offered.set(key, isOffered);
    return isOffered;
  }

  #isOffered(name: string, path: string): boolean {
    const stem = path.replace(/^.*\/|\.\w+$/g, "");
    return this.project.entries.some((entry) => {
      const { declarations = [] } = this.module("base", entry) ?? {};
      const offers = ({ node, kind }: Declaration): boolean =>
        (kind === "link" || /^(export|module\.exports)/.test(node.brief)) &&
        (this.project.dialect === "python" || /^(export|module\.exports)/.test(node.brief)) &&
        (namesIn(node).includes(name) || (node.brief.includes("*") && node.brief.includes(stem)));
      return entry === path || declarations.some(offers);
    });
  }

  /** Whether the change also edits a use of the name, so that the two sides may agree on different things. */
  isAdapted(name: string): boolean {
    const isAdapted = this.#adapted.get(name) ?? this.#editsUseOf(name);
    this.#adapted.set(name, isAdapted);
    return isAdapted;
  }

  #editsUseOf(name: string): boolean {
    const use = new RegExp(
      `(?<![\\w$]|(function\\*?|def|class|const|let|var) )${name.replace(/\W/g, "\\$&")}(?![\\w$]| = |\\(.*\\)[^;()]*\\{$)`,
      "m",
    );
    return this.edits.some((edit) => {
      const others = this.declarationsIn(edit, "base").filter(
        ({ kind, names }) => kind !== "link" && !names.includes(name),
      );
      const isInUser = others.some(({ node, kind }) => kind === "function" && namesIn(node).includes(name));
      return others.length > 0 && (isInUser || use.test(textOf(edit, "base")));
    });
  }

  /** The members that TypeScript keeps from callers. */
  privateNames(): Set<string> {
    const nodes = [...this.changedModules("base"), ...this.changedModules("head")].flatMap(({ tree }) =>
      nodesIn(tree.root),
    );
    const modifiers = nodes.filter(({ type, text }) => type === "accessibility_modifier" && text !== "public");
    return new Set(modifiers.flatMap(({ parent }) => (parent?.get("name") ?? parent?.get("pattern"))?.text ?? []));
  }
}
