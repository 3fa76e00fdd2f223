import type { Objects } from "./driver.ts";

/**
 * The number of the last of a run of files that has no gaps, or `known` if none follows that one. It gallops past the
 * end and then halves, so a run of any length takes a few look-ups.
 */
export async function lastNumber(objects: Objects, pathOf: (number: number) => string, known = 0): Promise<number> {
  const exists = async (number: number): Promise<boolean> => (await objects.stat(pathOf(number))) !== undefined;
  let [found, step] = [known, 1];
  for (; await exists(found + step); step *= 2) found += step;
  for (step >>= 1; step > 0; step >>= 1) if (await exists(found + step)) found += step;
  return found;
}
