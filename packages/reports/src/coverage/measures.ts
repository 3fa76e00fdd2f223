export const MEASURES = ["statements", "branches", "functions", "lines"] as const;
export type Measure = (typeof MEASURES)[number];

export interface Ratio {
  covered: number;
  total: number;
}

/** A measure that the tool did not take is absent, which is not the same as having nothing to cover. */
export interface Coverage extends Partial<Record<Measure, Ratio>> {
  /** By path, as the report spells it. Only under `changed_lines`; read it with `linesOfFile`. */
  files?: Map<string, Lines>;
  /** For each of those paths that is not known to start at the tree's root. */
  origins?: Map<string, Origin>;
}

/** What a path starts from: the folder that the tool ran in, a Go module, a Java source root, or one of some folders. */
export type Origin = "relative" | "import" | "package" | string[];

/** Whether each line that holds code was run. */
export type Lines = Map<number, boolean>;

export function sum(parts: Coverage[]): Coverage {
  const whole: Coverage = {};
  for (const part of parts) {
    for (const measure of MEASURES) {
      const ratio = part[measure];
      if (!ratio) continue;
      const { covered, total } = whole[measure] ?? { covered: 0, total: 0 };
      whole[measure] = { covered: covered + ratio.covered, total: total + ratio.total };
    }
  }
  return whole;
}

export function addTo(whole: Ratio, { covered, total }: Ratio): void {
  whole.covered += covered;
  whole.total += total;
}

export function ratioOf(hits: number[]): Ratio {
  return { covered: hits.filter((count) => count > 0).length, total: hits.length };
}

/** A floor as a ratio of whole numbers, so that 80.1 is not a hair above 801 of 1000. */
export function floorRatio(percent: number): Ratio {
  return { covered: Math.round(percent * 1e10), total: 1e12 };
}

/** Exact. With nothing to cover, all of it is covered. */
export function isBelow(one: Ratio, other: Ratio): boolean {
  if (other.total === 0) return one.covered < one.total;
  return BigInt(one.covered) * BigInt(other.total) < BigInt(other.covered) * BigInt(one.total);
}

/** Rounded down, so that a miss never prints as its floor. */
export function describeRatio({ covered, total }: Ratio): string {
  return `${total === 0 ? 100 : Math.floor((covered * 10_000) / total) / 100}% (${covered} of ${total})`;
}
