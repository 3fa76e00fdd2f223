import { resolve } from "node:path";
import { EXIT_USAGE, messageOf } from "@veto/core";
import { verifyFiles } from "@veto/interop";
import type { Command } from "commander";
import type { Io } from "../io.ts";
import { plain } from "../terminal.ts";

export interface VerifyOptions {
  workUnit: string;
  resultManifest: string;
  candidateRoot: string;
  evaluatorPlan: string;
  output: string;
}

export function idkmeshCommand(command: Command, io: Io): void {
  command
    .command("verify")
    .description("judge a worker's patch and logs by an evaluator plan, without applying or running anything")
    .requiredOption("--work-unit <file>", "the WorkUnit")
    .requiredOption("--result-manifest <file>", "the worker's ResultManifest")
    .requiredOption("--candidate-root <folder>", "the folder that the manifest's locators start from")
    .requiredOption("--evaluator-plan <file>", "the EvaluatorPlan, version 0.2, 0.3 or 0.4")
    .requiredOption("--output <file>", "where to write the VerificationResult")
    .action((options) => verifyBundle(options, io).then(io.setExitCode));
}

async function verifyBundle(options: VerifyOptions, io: Io): Promise<number> {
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
