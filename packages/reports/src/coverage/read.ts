import type { CoveragePolicy } from "@veto/core";
import { InvalidReport } from "../limits.ts";
import { readCobertura } from "./cobertura.ts";
import { readIstanbul } from "./istanbul.ts";
import { readLcov } from "./lcov.ts";
import { type Coverage, MEASURES, sum } from "./measures.ts";

const READERS = { istanbul: readIstanbul, lcov: readLcov, cobertura: readCobertura };

/** Coverage that has a figure for every floor. Throws InvalidReport. */
export async function readCoverage(
  policy: CoveragePolicy,
  texts: AsyncIterable<string> | Iterable<string>,
  _root?: string,
): Promise<Coverage> {
  const parts: Coverage[] = [];
  for await (const text of texts) parts.push(await READERS[policy.format](text));
  const coverage = sum(parts);
  if (MEASURES.every((measure) => !coverage[measure]?.total)) throw new InvalidReport("measures no code");
  const absent = MEASURES.filter((measure) => policy[measure] !== undefined && !coverage[measure]);
  if (absent.length > 0) throw new InvalidReport(`has no figure for ${absent.join(" or ")}`);
  return coverage;
}
