import { groupBy, type Node } from "@veto/syntax";
import { type Edit, linesOf } from "../program/edits.ts";
import { type Declaration, isImport, namesIn } from "../program/module.ts";
import { pointsOn } from "../program/points.ts";
import type { Program, Version } from "../program/program.ts";
import { SIDES, type Side } from "../project.ts";
import type { Trial } from "../search/trial.ts";

/** Which edits the calls on which both sides agree have run, line for line. */
export class Agreement {
  readonly calls: number;
  readonly #hits: Record<Side, Set<number>> = { base: new Set(), head: new Set() };
  readonly #constants = new Set<string>();

  constructor(
    private readonly program: Program,
    private readonly trials: Trial[],
  ) {
    const agreeing = trials.filter(({ verdict }) => verdict === "same");
    this.calls = agreeing.length;
    for (const { runs, scenario } of agreeing) {
      for (const side of SIDES) for (const id of runs[side]?.hits ?? []) this.#hits[side].add(id);
      if (scenario[0]?.how === "get") this.#constants.add(String(scenario[0].target.keys?.[0]));
    }
  }

  /** Undefined if they ran all of it, on both sides. */
  whyUnproven(edit: Edit): string | undefined {
    for (const side of SIDES) {
      const version = this.program.versions.get(edit.file)?.[side];
      if (!version && edit.file[side]) return "it cannot be parsed";
      const line = version && linesOf(edit, side).find((at) => !this.#isRun(version, side, at));
      if (line !== undefined)
        return (
          this.#obstacle() ??
          `no input that both sides take reaches line ${line} of the ${side === "base" ? "old" : "new"} code`
        );
    }
    return this.calls > 0 ? undefined : (this.#obstacle() ?? "no call of it can be replayed");
  }

  #obstacle(): string | undefined {
    if (this.calls > this.trials.length / 2) return undefined;
    const results = this.trials.slice(0, 50).flatMap(({ runs }) => runs.base?.outcome?.results ?? []);
    const { value } = results.find(({ ending }) => ending === "skipped") ?? {};
    return typeof value === "string" ? value.slice(0, 200) : undefined;
  }

  #isRun(version: Version, side: Side, line: number): boolean {
    const points = pointsOn(version.points, line);
    if (points.length > 0) return points.every(({ ids }) => ids.some((id) => this.#hits[side].has(id)));
    const declaration = version.declarations.find(({ node }) => node.line <= line && line <= node.endLine);
    if (!declaration) return true;
    if (declaration.kind === "link") return !isImport(declaration) || this.#isImportUsed(version, side, declaration);
    const isBlank = !version.tree.downward.some((node) => node.isNamed && node.line === line && node.type !== "string");
    if (isBlank && declaration.kind !== "value") return true;
    if (declaration.kind === "class") return this.#isUsed(version, side, declaration.node);
    return declaration.kind === "value" && this.#isConstantUsed(side, declaration);
  }

  #isImportUsed(version: Version, side: Side, { node }: Declaration): boolean {
    const names = namesIn(node);
    const uses = groupBy(usesOf(version, names), ({ text }) => [text]);
    return (
      names.length > 0 && [...uses.values()].every((some) => some.some(({ line }) => this.#isRun(version, side, line)))
    );
  }

  #isUsed({ points }: Version, side: Side, { line, endLine }: { line: number; endLine: number }): boolean {
    return points.some(
      (point) => line <= point.line && point.line <= endLine && point.ids.some((id) => this.#hits[side].has(id)),
    );
  }

  /** A call that reads a table shows nothing of its other rows, so only a constant of one line counts. */
  #isConstantUsed(side: Side, { node, names }: Declaration): boolean {
    if (
      names.length > 0 &&
      names.every((name) => this.#constants.has(name)) &&
      !/^\/|regex|re\.compile/.test(node.text.replace(/^[^=]*=\s*/, ""))
    )
      return true;
    const isReadIn = (version: Version): boolean => {
      const uses = usesOf(version, names);
      return uses.length > 0 && uses.every(({ line }) => this.#isRun(version, side, line));
    };
    return node.line === node.endLine && this.program.changedModules(side).some(isReadIn);
  }
}

/** The places in functions that have one of the names. */
function usesOf({ tree, points }: Version, names: string[]): Node[] {
  const isUse = (node: Node): boolean =>
    node.scope !== undefined && node.parts.length === 0 && names.includes(node.text);
  return tree.downward.filter((node) => isUse(node) && pointsOn(points, node.line).length > 0);
}
