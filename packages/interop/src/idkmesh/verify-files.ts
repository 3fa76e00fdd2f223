import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { InputError } from "@veto/core";
import writeFileAtomic from "write-file-atomic";
import { summarize } from "./findings.ts";
import { type BundlePaths, liesInRoot, openBundle } from "./folder.ts";
import { realLocation } from "./real-location.ts";
import { verify } from "./verify.ts";

/** Verifies a bundle on disk, writes the result, and returns the findings' summaries. A hard error writes nothing. */
export async function verifyFiles(paths: BundlePaths, output: string): Promise<string[]> {
  const target = await realLocation(output);
  if (await liesInRoot(target, paths)) throw new InputError("the output lies inside the candidate root");
  const inputs = await Promise.all(Object.values(paths).map((path) => realLocation(path)));
  if (inputs.includes(target)) throw new InputError("the output would replace one of the inputs");
  const { raw, candidate } = await openBundle(paths);
  const { findings, result } = await verify(raw, candidate);
  await mkdir(dirname(target), { recursive: true });
  await writeFileAtomic(target, result);
  return findings.map(({ objections }) => summarize(objections));
}
