// What earlier checks have said of each changed line.
import { type Objection, type Rules, weightOf } from "@veto/core";
import type { FileNote, Seen } from "../checks/check.ts";

type Place = Omit<FileNote, "why">;

/** Tells in constant time whether some notes cover a line. */
export class Covered {
  readonly #lines = new Map<string, Set<number> | "all">();

  constructor(notes: readonly Place[]) {
    for (const { path, lines } of notes) {
      const known = this.#lines.get(path) ?? new Set<number>();
      if (known !== "all") for (const line of lines ?? []) known.add(line);
      this.#lines.set(path, lines ? known : "all");
    }
  }

  hasAll(path: string): boolean {
    return this.#lines.get(path) === "all";
  }

  has(path: string, line: number): boolean {
    const lines = this.#lines.get(path);
    return lines === "all" || lines?.has(line) === true;
  }
}

/** An edit that only removes lines has none to name. */
export function vouchedBy(checks: readonly Seen[]): FileNote[] {
  const notes = checks.flatMap(({ vouched = [] }) => vouched);
  return notes.map(({ path, why, lines }) => (lines?.length ? { path, why, lines } : { path, why }));
}

export interface Asked extends Place {
  objection: Objection;
  /** The policy only warns about it, so nobody reads it. */
  isWarning: boolean;
}

/** The places that a check's items show, each with the item that shows it. */
export function askedBy({ objections, asked }: Pick<Seen, "objections" | "asked">, rules: Rules): Asked[] {
  const byPath = new Map<string, Objection[]>();
  for (const objection of objections) {
    const { file, files = file === undefined ? [] : [file] } = objection.item ?? {};
    for (const path of files) byPath.set(path, [...(byPath.get(path) ?? []), objection]);
  }
  const places: readonly Place[] = asked ?? [...byPath.keys()].map((path) => ({ path }));
  return places.flatMap((place) => {
    const candidates = byPath.get(place.path) ?? objections.filter(({ item }) => item);
    const distance = ({ item }: Objection): number => Math.abs((item?.line ?? 0) - (place.lines?.[0] ?? 0));
    const [objection] = candidates.toSorted((a, b) => distance(a) - distance(b));
    return objection ? { ...place, objection, isWarning: weightOf(objection, rules) === "warning" } : [];
  });
}
