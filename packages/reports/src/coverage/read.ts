import type { CoveragePolicy } from "@veto/core";
import { InvalidReport } from "../limits.ts";
import { asUtf8 } from "../lines.ts";
import { readCobertura } from "./cobertura.ts";
import { FileLines } from "./files.ts";
import { readGoProfile } from "./go.ts";
import { readIstanbul } from "./istanbul.ts";
import { readJacoco } from "./jacoco.ts";
import { readLcov } from "./lcov.ts";
import { type Coverage, MEASURES, sum } from "./measures.ts";

const READERS = {
  istanbul: readIstanbul,
  lcov: readLcov,
  cobertura: readCobertura,
  jacoco: readJacoco,
  go: readGoProfile,
};

/** Coverage that has a figure for every floor. `root` is where the tests saw the tree. Throws InvalidReport. */
export async function readCoverage(
  policy: CoveragePolicy,
  texts: AsyncIterable<string> | Iterable<string>,
  root = "",
): Promise<Coverage> {
  const parts: Coverage[] = [];
  const named = policy.changed_lines === undefined ? undefined : new FileLines(root);
  for await (const text of texts) {
    parts.push(await READERS[policy.format](asUtf8(text), named));
    named?.endReport();
  }
  const coverage = sum(parts);
  if (MEASURES.every((measure) => !coverage[measure]?.total)) throw new InvalidReport("measures no code");
  const absent = MEASURES.filter((measure) => policy[measure] !== undefined && !coverage[measure]);
  if (absent.length > 0) throw new InvalidReport(`has no figure for ${absent.join(" or ")}`);
  if (!named) return coverage;
  if (![...named.files.values()].some((lines) => lines.size > 0)) {
    throw new InvalidReport(
      "names no lines, which `changed_lines` needs; write one report, with the lines of each file",
    );
  }
  return { ...coverage, files: named.files, origins: named.origins };
}
