import { clientFromEnv, type VetoClient } from "@veto/client";
import { EXIT_CODES, EXIT_USAGE, worstExit } from "@veto/core";
import { type History, type ScanResult, scanOnce } from "@veto/scanner";
import { type Command, InvalidArgumentError } from "commander";
import type { Io } from "../io.ts";
import { choiceOption, examples, localOption, repeated, wholeNumber, withAddress, withFormats } from "../options.ts";
import { connect, waitFor } from "../reviews/fleet.ts";
import { note, printJson, printLines } from "../reviews/output/lines.ts";
import { wantsJson } from "../reviews/output/print.ts";
import { withSource } from "../reviews/source.ts";
import { checkFlags, readsManifests, type ScanFlags, toScan } from "./flags.ts";
import { remarksOn, scanAsMarkdown, scanAsText } from "./output.ts";

const UNITS_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
/** A longer timer overflows, and fires at once. */
const LONGEST_PAUSE_MS = 24 * 86_400_000;

function duration(typed: string): number {
  const [, amount, unit = ""] = /^(\d{1,6}(?:\.\d+)?) ?(ms|[smhdw])$/.exec(typed.trim().toLowerCase()) ?? [];
  const ms = Number(amount) * (UNITS_MS[unit] ?? 0);
  if (!(ms > 0)) throw new InvalidArgumentError("Expected a duration such as 30s, 15m, 6h or 7d.");
  return ms;
}

function pause(typed: string): number {
  if (duration(typed) > LONGEST_PAUSE_MS) throw new InvalidArgumentError("Expected at most 24d.");
  return duration(typed);
}

export function scanCommand(command: Command, io: Io): void {
  command
    .argument("[files...]", "JSON Lines logs (also .gz) and mac scan reports; - is stdin (default: Veto's manifests)")
    .optionsGroup("What to read:")
    .option("--manifests", "read Veto's manifests as well as the files")
    .addOption(localOption().conflicts(["submit", "every"]))
    .option("--repo <repo>", "the repository that the logs are about; in manifests, only its tests count")
    .option("--since <duration>", "leave out what is older, such as 7d", duration)
    .option(
      "--field <what=name>",
      "where a log keeps its level, message, error, time, status or origin; repeatable",
      repeated,
    )
    .option("--level <level>", "the lowest level that is a failure: a name or a number (default: error)")
    .optionsGroup("What to report and file:")
    .option("--min-count <n>", "how often a failure must occur to become a finding", wholeNumber, 2)
    .option("--budget <n>", "the most findings of one cycle, best first", wholeNumber, 10)
    .option("--submit", "file each finding once for each commit, at low priority, and remember what was read")
    .addOption(
      choiceOption("--min-confidence <level>", "the lowest confidence that is filed (default: medium)", [
        "low",
        "medium",
        "high",
      ]),
    )
    .option("--head <ref>", "a branch, a tag or a full hash to try findings on (default: the default branch)")
    .option("--reproduce <command>", "run this in place of the policy's tests")
    .option("--wait", "wait for each finding's outcome")
    .optionsGroup("As a service:")
    .option("--every <duration>", "scan repeatedly with this pause, and serve /healthz, /readyz and /metrics", pause);
  withFormats(withAddress(command, 7383))
    .addHelpText(
      "after",
      examples(
        "veto scan",
        "veto scan app.log --field message=text --format markdown",
        "veto scan app.log --repo . --submit --wait",
        "veto scan --submit --every 15m",
      ),
    )
    .action((files, flags) => scan(files, flags, io).then(io.setExitCode));
}

async function scan(files: string[], flags: ScanFlags, io: Io): Promise<number> {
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
