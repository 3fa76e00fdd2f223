import type { Observation } from "./recorder.ts";

const topOf = ({ name }: Observation): string => name.split("/", 1)[0] ?? name;

/**
 * Keeps the last attempt of each test that was run again because it failed, as `gotestsum --rerun-fails` does. `-count`
 * and a second command repeat every test of the package, and then every attempt counts.
 */
export function withoutGoReruns(entries: Observation[]): Observation[] {
  const last = new Map(entries.map((entry) => [entry.name, entry]));
  if (last.size === entries.length) return entries;
  const failed = new Set(entries.filter(({ status }) => status === "failed").map(({ name }) => name));
  const repeated = new Set(entries.filter((entry) => last.get(entry.name) !== entry).map(topOf));
  const someRanOnce = entries.some((entry) => entry.status === "passed" && !repeated.has(topOf(entry)));
  if (!someRanOnce || [...repeated].some((name) => !failed.has(name))) return entries;
  return entries
    .filter(
      (entry) =>
        last.get(entry.name) === entry || (entry.status === "failed" && last.get(entry.name)?.status === "skipped"),
    )
    .map((entry) => ({ ...entry, flaky: failed.has(entry.name) }));
}
