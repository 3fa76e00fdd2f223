import type { SeriesEntry } from "@veto/core";
import type { Command } from "commander";
import type { Io } from "../../io.ts";
import { examples, jsonOption, localOption } from "../../options.ts";
import { scoresOf } from "../output/account.ts";
import { hanging, printJson, printLines, table } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";

export function seriesCommand(command: Command, io: Io): void {
  command
    .argument("<name>")
    .addOption(localOption())
    .addOption(jsonOption())
    .addHelpText("after", examples("veto series fix-login", "veto series fix-login --json | jq .plateau"))
    .action((name, flags) => series(name, flags, io));
}

function series(name: string, flags: SourceFlags & { json?: boolean }, io: Io): Promise<void> {
  return withSource(io, flags, async (source) => {
    const view = await source.series(name);
    if (flags.json) {
      printJson(io, view);
      return;
    }
    printLines(io, [
      ...table([["#", "ID", "OUTCOME", "SCORE"], ...view.attempts.map(rowOf)]),
      ...(view.score_history.length > 0 ? ["", `Scores  ${scoresOf(view.score_history, view.plateau)}`] : []),
      ...(view.next_hint ? [hanging("Hint    ", view.next_hint)] : []),
    ]);
  });
}

function rowOf({ id, outcome, score, defaulted }: SeriesEntry, index: number): string[] {
  return [`${index + 1}`, id, outcome, score === null ? "-" : `${score}${defaulted ? " (defaulted)" : ""}`];
}
