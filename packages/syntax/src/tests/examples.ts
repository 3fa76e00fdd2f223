import { unmatched } from "../group.ts";
import type { Source } from "../source.ts";
import type { Lost } from "./lost.ts";

/** A test that is written in a comment or in prose. */
export interface Example {
  line: number;
  endLine: number;
  /** Without its layout. */
  text: string;
}

/** One way in which a runner finds examples. */
export interface Doctests {
  files: RegExp;
  /** They run only where the commands or the tree say one of these words. With none, they always do. */
  runBy: string[];
  examplesIn(lines: string[]): Example[];
}

/** The old examples that stand nowhere among the new ones. */
export function lostExamples({ examplesIn }: Doctests, before: Source[], after: Source[]): Lost[] {
  const inAll = (sources: Source[]): (Example & { path: string })[] =>
    sources.flatMap(({ path, text }) => examplesIn(text.split(/\r?\n/)).map((example) => ({ ...example, path })));
  const [lost] = unmatched(inAll(before), inAll(after), ({ text }) => text);
  return lost.map((example) => ({ ...example, why: "The doctest is gone or changed." }));
}
