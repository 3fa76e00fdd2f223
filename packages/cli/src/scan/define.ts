import { type Command, InvalidArgumentError } from "commander";
import type { Context } from "../io.ts";
import { choiceOption, examples, localOption, repeated, wholeNumber, withFormats } from "../reviews/define/options.ts";
import { withAddress } from "../services/define.ts";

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

export function defineScanCommands(program: Command, { io, run }: Context): void {
  const scan = program
    .commandsGroup("Finding recurring failures:")
    .command("scan")
    .description("find failures that recur in logs or past reviews, and have the fleet try to reproduce each")
    .argument("[files...]", "JSON Lines logs (also .gz) and mac scan reports; - is stdin (default: Veto's manifests)")
    .optionsGroup("What to read:")
    .option("--manifests", "read Veto's manifests as well as the files")
    .addOption(localOption().conflicts(["submit", "every"]))
    .option("--repo <repo>", "the repository that the files speak of; of manifests, only this one's tests count")
    .option("--since <duration>", "leave out what is older, such as 7d", duration)
    .option("--field <what=name>", "where a log keeps its level, message, error, time or origin; repeatable", repeated)
    .option("--level <level>", "the lowest level that is a failure: a name or a number (default: error)")
    .optionsGroup("What to report and file:")
    .option("--min-count <n>", "fewer sightings are no finding", wholeNumber, 2)
    .option("--budget <n>", "the most findings of one cycle, best first", wholeNumber, 10)
    .option("--submit", "file each finding once for each commit, at low priority, and remember what was read")
    .addOption(
      choiceOption("--min-confidence <level>", "file only these and better (default: medium)", [
        "low",
        "medium",
        "high",
      ]),
    )
    .option("--head <ref>", "a branch, a tag or a full hash to try findings on (default: the default branch)")
    .option("--reproduce <command>", "run this in place of the policy's tests")
    .option("--wait", "wait for each finding's outcome")
    .optionsGroup("As a service:")
    .option("--every <duration>", "scan again after each such pause, and serve /healthz, /readyz and /metrics", pause);
  withFormats(withAddress(scan, 7383))
    .addHelpText(
      "after",
      examples(
        "veto scan",
        "veto scan app.log --field message=text --format markdown",
        "veto scan app.log --repo . --submit --wait",
        "veto scan --submit --every 15m",
      ),
    )
    .action((files, flags) => run(async () => (await import("./scan.ts")).scan(files, flags, io)));
}
