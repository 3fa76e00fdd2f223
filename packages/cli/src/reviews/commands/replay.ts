import { digestOf, EXIT_CODES, type Manifest, replayOf } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { jsonOption, localOption, unsafeOption } from "../../options.ts";
import { hanging, printJson, printLines } from "../output/lines.ts";
import { manifestPrinter } from "../output/print.ts";
import { finished, type SourceFlags, withSource } from "../source.ts";

export function replayCommand(command: Command, io: Io): void {
  command
    .argument("<id>")
    .addOption(localOption())
    .addOption(unsafeOption())
    .addOption(jsonOption())
    .addHelpText("after", "\nExit codes: 0 the same verdict; 1 a different one; 3 the replay could not be judged.")
    .action((id, flags) => replay(id, flags, io).then(io.setExitCode));
}

function replay(id: string, flags: SourceFlags & { json?: boolean }, io: Io): Promise<number> {
  return withSource(io, flags, async (source) => {
    const original = await finished(source, id);
    const task = replayOf(original);
    // With the first review's results reused, a replay could only agree.
    const mayReuse = (task.kind === "commit" || task.kind === "patch") && task.repo !== undefined;
    const fresh = await source.review(mayReuse ? { ...task, whole: true } : task);
    const same = fresh.verdict_digest === original.verdict_digest;
    const differences = differencesOf(original, fresh);
    if (flags.json) {
      printJson(io, { ...fresh, replay: { of: id, verdict_digest: original.verdict_digest, same, differences } });
    } else {
      manifestPrinter(io, flags, source.origin)(fresh);
      const summary = same ? `The same verdict as ${id}: ${fresh.verdict_digest}` : `A different verdict from ${id}:`;
      printLines(io, ["", hanging("", summary), ...differences.map((difference) => hanging("  ", difference))]);
    }
    if (same) return 0;
    return EXIT_CODES[fresh.outcome] === EXIT_CODES.inconclusive ? EXIT_CODES.inconclusive : 1;
  });
}

function differencesOf(original: Manifest, fresh: Manifest): string[] {
  const [before, after] = [partsOf(original), partsOf(fresh)];
  return Object.keys({ ...before, ...after })
    .filter((part) => before[part] !== after[part])
    .map((part) => `${part} was ${before[part] || "none"}, and is now ${after[part] || "none"}`);
}

/** What `verdict_digest` is made of. */
function partsOf({ outcome, reasons, subject, policy_digest, review }: Manifest): Record<string, string | undefined> {
  return {
    outcome,
    reasons: [...new Set(reasons.map(({ code }) => code))].sort().join(", "),
    ...subject,
    after: subject.after?.join(", "),
    integrates: subject.integrates?.join(", "),
    merged: subject.merged?.toString(),
    policy: policy_digest ?? undefined,
    review: review ? digestOf(review) : undefined,
  };
}
