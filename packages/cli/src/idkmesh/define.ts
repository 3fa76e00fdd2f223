import type { Command } from "commander";
import type { Context } from "../io.ts";
import type { VerifyOptions } from "./verify.ts";

export function defineIdkmeshCommands(program: Command, { io, run }: Context): void {
  program
    .command("idkmesh")
    .description("stand in for IDKMesh's patch verifier")
    .command("verify")
    .description("judge a worker's patch and logs by an evaluator plan, without applying or running anything")
    .requiredOption("--work-unit <file>", "the WorkUnit")
    .requiredOption("--result-manifest <file>", "the worker's ResultManifest")
    .requiredOption("--candidate-root <folder>", "the folder that the manifest's locators start from")
    .requiredOption("--evaluator-plan <file>", "the EvaluatorPlan, version 0.2, 0.3 or 0.4")
    .requiredOption("--output <file>", "where to write the VerificationResult")
    .action((options: VerifyOptions) => run(async () => (await import("./verify.ts")).verifyBundle(options, io)));
}
