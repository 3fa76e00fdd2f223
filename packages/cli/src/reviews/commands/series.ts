import type { SeriesEntry } from "@veto/core";
import type { Io } from "../../io.ts";
import { scoresOf } from "../output/account.ts";
import { hanging, printJson, printLines, table } from "../output/lines.ts";
import { type SourceFlags, withSource } from "../source.ts";

export function series(name: string, flags: SourceFlags & { json?: boolean }, io: Io): Promise<number> {
  return withSource(io, flags, async (source) => {
    const view = await source.series(name);
    if (flags.json) {
      printJson(io, view);
      return 0;
    }
    printLines(io, [
      ...table([["#", "ID", "OUTCOME", "SCORE"], ...view.attempts.map(rowOf)]),
      ...(view.score_history.length > 0 ? ["", `Scores  ${scoresOf(view.score_history, view.plateau)}`] : []),
      ...(view.next_hint ? [hanging("Hint    ", view.next_hint)] : []),
    ]);
    return 0;
  });
}

function rowOf({ id, outcome, score, defaulted }: SeriesEntry, index: number): string[] {
  return [`${index + 1}`, id, outcome, score === null ? "-" : `${score}${defaulted ? " (defaulted)" : ""}`];
}
