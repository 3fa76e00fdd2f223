import { shellQuoted } from "@veto/core";
import { countOf, REPORT_LIMITS, readCoverage, readResults } from "@veto/reports";
import type { Command, Sandbox } from "@veto/sandbox";
import { outputOf, readingOf, readReports, removeReports } from "./report-files.ts";
import type { Run, Runnable } from "./run.ts";

interface Options extends Pick<Command, "limits" | "signal" | "onOutput" | "loopback"> {
  /** The files of the tree, by which a report's short names are completed. */
  treePaths?: () => string[];
}

/** The one way in which a command runs: in a sandbox, under limits, into a log and the reports that it should write. */
export async function execute(
  sandbox: Sandbox,
  { run: command, env = {}, timeout_s, network, secretValues: secrets, report: wanted, coverage: floors }: Runnable,
  { treePaths, ...options }: Options,
): Promise<Run> {
  for (const path of [wanted?.path, floors?.path]) if (path !== undefined) await removeReports(sandbox, path);
  const { ending, exitCode, log, durationMs, stdout } = await sandbox.run({
    ...options,
    run: exporting(env) + command,
    network,
    secrets,
    timeoutMs: timeout_s * 1000,
    capture: wanted && wanted.path === undefined ? { stdout: REPORT_LIMITS.bytes } : undefined,
  });
  const run = { ending, exitCode, log, durationMs };
  if (ending !== "exited") return { ...run, unexplained: true };

  const textsAt = (path?: string): AsyncIterable<string> | string[] =>
    path === undefined ? outputOf(stdout) : readReports(sandbox, path);
  const report =
    wanted && (await readingOf(() => readResults(wanted, textsAt(wanted.path), sandbox.root, treePaths?.())));
  const coverage = floors && (await readingOf(() => readCoverage(floors, textsAt(floors.path), sandbox.root)));
  const unexplained = exitCode !== 0 && !(report?.value && countOf(report.value, "failed") > 0);
  return { ...run, unexplained, report, coverage };
}

/** Variables are set by the shell, so that one such as LD_PRELOAD never reaches the program that makes the sandbox. */
export function exporting(env: Record<string, string>): string {
  return Object.entries(env)
    .map(([name, value]) => `export ${name}=${shellQuoted(value)}; `)
    .join("");
}
