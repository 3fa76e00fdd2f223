import { clientFromEnv, type VetoClient } from "@veto/client";
import { EXIT_CODES, EXIT_USAGE, worstExit } from "@veto/core";
import { type History, type ScanResult, scanOnce } from "@veto/scanner";
import type { Io } from "../io.ts";
import { connect, waitFor } from "../reviews/fleet.ts";
import { note, printJson, printLines } from "../reviews/output/lines.ts";
import { wantsJson } from "../reviews/output/print.ts";
import { withSource } from "../reviews/source.ts";
import { checkFlags, readsManifests, type ScanFlags, toScan } from "./flags.ts";
import { remarksOn, scanAsMarkdown, scanAsText } from "./output.ts";

export async function scan(files: string[], flags: ScanFlags, io: Io): Promise<number> {
  checkFlags(files, flags);
  if (flags.every !== undefined) return serve(files, flags, flags.every, io);
  if (flags.submit) return once(files, flags, io, { client: await connect(io) });
  if (readsManifests(files, flags)) return withSource(io, flags, (history) => once(files, flags, io, { history }));
  return once(files, flags, io, {});
}

async function once(
  files: string[],
  flags: ScanFlags,
  io: Io,
  fleet: { client?: VetoClient; history?: History },
): Promise<number> {
  const result = await scanOnce(await toScan(files, flags, io, fleet));
  for (const remark of result.sources.flatMap(remarksOn)) note(io, remark);
  const exits = flags.wait && fleet.client ? await awaitOutcomes(result, fleet.client, io) : [];
  if (result.findings.some(({ filing }) => filing?.status === "refused")) exits.push(EXIT_USAGE);

  if (wantsJson(flags)) printJson(io, result);
  else printLines(io, flags.format === "markdown" ? scanAsMarkdown(result) : scanAsText(result));
  return worstExit(exits);
}

/** Fills in each task's outcome, and returns the exit codes that go with them. */
async function awaitOutcomes({ findings }: ScanResult, client: VetoClient, io: Io): Promise<number[]> {
  const exits: number[] = [];
  for (const { filing } of findings) {
    if (!filing || !("task" in filing)) continue;
    const { outcome } = await waitFor(client, filing.task, io);
    filing.outcome = outcome;
    exits.push(EXIT_CODES[outcome]);
  }
  return exits;
}

async function serve(files: string[], flags: ScanFlags, everyMs: number, io: Io): Promise<number> {
  const { serveScanner } = await import("@veto/scanner");
  const client = flags.submit || readsManifests(files, flags) ? await clientFromEnv(io.env) : undefined;
  const schedule = { everyMs, address: flags, client };
  await serveScanner(await toScan(files, flags, io, { client }), schedule, io, io.interruption());
  return 0;
}
