import { resolve } from "node:path";
import { EXIT_USAGE, messageOf } from "@veto/core";
import { verifyFiles } from "@veto/interop";
import type { Io } from "../io.ts";
import { plain } from "../terminal.ts";

export interface VerifyOptions {
  workUnit: string;
  resultManifest: string;
  candidateRoot: string;
  evaluatorPlan: string;
  output: string;
}

export async function verifyBundle(options: VerifyOptions, io: Io): Promise<number> {
  const paths = {
    work_unit: resolve(io.cwd, options.workUnit),
    result_manifest: resolve(io.cwd, options.resultManifest),
    evaluator_plan: resolve(io.cwd, options.evaluatorPlan),
    candidate_root: resolve(io.cwd, options.candidateRoot),
  };
  try {
    const findings = await verifyFiles(paths, resolve(io.cwd, options.output));
    const heading = `${findings.length === 0 ? "✓ passed" : "✗ failed"}  ${options.output}`;
    io.stdout.write(`${plain([heading, ...findings].join("\n  "))}\n`);
    return findings.length === 0 ? 0 : 1;
  } catch (error) {
    io.stderr.write(`ERROR: ${plain(messageOf(error))}\n`);
    return EXIT_USAGE;
  }
}
