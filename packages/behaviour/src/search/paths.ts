import { linesOf } from "../program/edits.ts";
import { type Point, pointsOn } from "../program/points.ts";
import type { Program } from "../program/program.ts";
import { SIDES, type Side } from "../project.ts";
import type { Trial } from "./trial.ts";

/** The way that a trial takes through the code which a change affects. */
export class Paths {
  readonly #changed: { side: Side; point: Point }[] = [];
  readonly #affected: Record<Side, Set<number>> = { base: new Set(), head: new Set() };
  readonly #taken = new Map<Trial, string[]>();

  constructor(program: Program) {
    for (const side of SIDES) {
      const points = program.edits.flatMap((edit) => {
        const version = program.versions.get(edit.file)?.[side];
        return version ? linesOf(edit, side).flatMap((line) => pointsOn(version.points, line)) : [];
      });
      for (const point of new Set(points)) this.#changed.push({ side, point });
      for (const module of program.changedModules(side)) {
        const nodes = program.affectedDeclarations(module).map(({ node }) => node);
        const isAffected = ({ line }: Point): boolean =>
          nodes.some((node) => node.line <= line && line <= node.endLine);
        for (const id of module.points.filter(isAffected).flatMap(({ ids }) => ids)) this.#affected[side].add(id);
      }
    }
  }

  /** The names of the affected points that it hits, sorted. */
  takenBy(trial: Trial): string[] {
    const hitsOn = (side: Side): string[] =>
      [...(trial.runs[side]?.hits ?? [])].filter((id) => this.#affected[side].has(id)).map((id) => `${side[0]}${id}`);
    const taken = this.#taken.get(trial) ?? hitsOn("base").concat(hitsOn("head")).sort();
    this.#taken.set(trial, taken);
    return taken;
  }

  /** The numbers of the changed points that it hits. */
  changesHitBy({ runs }: Trial): number[] {
    return this.#changed.flatMap(({ side, point }, index) =>
      point.ids.some((id) => runs[side]?.hits.has(id)) ? index : [],
    );
  }

  isAllHitBy(trials: Trial[]): boolean {
    return new Set(trials.flatMap((trial) => this.changesHitBy(trial))).size === this.#changed.length;
  }
}
