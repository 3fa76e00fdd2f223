import type { Touch, TracedProcess } from "@veto/sandbox";
import { z } from "zod";

const KINDS = ["opened", "looked", "listed", "moved", "wrote"] as const;

/**
 * The paths that some processes depend on: for a file's content or size if `opened`, for whether anything is there if
 * `looked`, for a folder's names if `listed`, and for all that it holds if `moved`. They are named as in a trace.
 */
export type Reads = Record<(typeof KINDS)[number], Set<string>>;

export const readsSchema = z.record(
  z.enum(KINDS),
  z.array(z.string()).transform((paths) => new Set(paths)),
);

export function noReads(): Reads {
  return { opened: new Set(), looked: new Set(), listed: new Set(), moved: new Set(), wrote: new Set() };
}

export function addTouch(reads: Reads, path: string, { use, wrote, listedAt }: Touch): void {
  reads[use === "measured" ? "opened" : use].add(path);
  if (listedAt.length > 0) reads.listed.add(path);
  if (wrote) reads.wrote.add(path);
}

export function readsOfProcesses(processes: readonly TracedProcess[]): Reads {
  const reads = noReads();
  for (const { touched } of processes) for (const [path, touch] of touched) addTouch(reads, path, touch);
  return reads;
}

export function joinReads(all: Iterable<Reads>): Reads {
  const joined = noReads();
  for (const reads of all) for (const kind of KINDS) for (const path of reads[kind]) joined[kind].add(path);
  return joined;
}

export function hasTouched(reads: Reads, path: string): boolean {
  return KINDS.some((kind) => reads[kind].has(path));
}

/** JSON in which a set is a list of its members, and a map a list of its pairs. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, member: unknown) =>
    member instanceof Set || member instanceof Map ? [...member] : member,
  );
}
