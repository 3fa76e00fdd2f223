import { shellQuoted } from "@veto/core";
import { countOf, REPORT_LIMITS } from "@veto/reports";
import type { Command, Sandbox } from "@veto/sandbox";
import { outputOf, readingOf, readReports, removeReports } from "./report-files.ts";
import type { Run, Runnable } from "./run.ts";
import { StepFolder } from "./step-folder.ts";

interface Options extends Pick<Command, "limits" | "signal" | "onOutput" | "loopback" | "watch"> {
  /** What the shell does first, in the tree's root. */
  prelude?: string;
  /** The files of the tree, by which a report's short names are completed. */
  treePaths?: () => string[];
}

/** The one way in which a command runs: in a sandbox, under limits, into a log and the reports that it should write. */
export async function execute(
  sandbox: Sandbox,
  step: Runnable,
  { treePaths, prelude = "", ...options }: Options,
): Promise<Run> {
  const { env = {}, timeout_s, network, secretValues: secrets, report: wanted, coverage: floors } = step;
  const folder = new StepFolder(step.dir);
  for (const path of [wanted?.path, floors?.path]) {
    if (path !== undefined) await removeReports(sandbox, folder.patternFor(path));
  }
  const {
    stdout,
    stderr: _,
    ...execution
  } = await sandbox.run({
    ...options,
    run: prelude + exporting(env) + folder.entering + step.run,
    network,
    secrets,
    timeoutMs: timeout_s * 1000,
    capture: wanted && wanted.path === undefined ? { stdout: REPORT_LIMITS.bytes } : undefined,
  });
  if (execution.ending !== "exited") return { ...execution, unexplained: true };

  const textsAt = (path?: string): AsyncIterable<string> | string[] =>
    path === undefined ? outputOf(stdout) : readReports(sandbox, folder.patternFor(path));
  const tree = { root: sandbox.root, paths: treePaths };
  const report = wanted && (await readingOf(() => folder.readResults(wanted, textsAt(wanted.path), tree)));
  const coverage = floors && (await readingOf(() => folder.readCoverage(floors, textsAt(floors.path), tree)));
  const unexplained = execution.exitCode !== 0 && !(report?.value && countOf(report.value, "failed") > 0);
  return { ...execution, unexplained, report, coverage };
}

/** Variables are set by the shell, so that one such as LD_PRELOAD never reaches the program that makes the sandbox. */
export function exporting(env: Record<string, string>): string {
  return Object.entries(env)
    .map(([name, value]) => `export ${name}=${shellQuoted(value)}; `)
    .join("");
}
