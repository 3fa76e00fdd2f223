import { type Invocation, programOf } from "./invocation.ts";
import type { Suite } from "./parts.ts";

/** A command in the folder of its package. A call of a script needs nothing added to PATH. */
export interface Command {
  text: string;
  isCall: boolean;
}

const joined = (...words: (string | undefined)[]): string => words.filter(Boolean).join(" ");
const COVERAGE = /^--(coverage(\.enabled)?(=.*)?|collect-?[cC]overage|check-coverage|100)$/;

/** Runs the suite with its report on: through its script where that can take the flags, and otherwise as a copy. */
export function runCommand({ invocation, call }: Suite, file: string): Command {
  const { runner, start, options, targets, isWhole } = invocation;
  const flags = runner.flags(file);
  if (!call || !isWhole) return { text: joined(...start, flags, ...options, ...targets), isCall: false };
  const passed = joined(call.extra.trim(), runner.flagsComeFirst ? "" : flags);
  const variable = runner.flagsComeFirst ? `NODE_OPTIONS="$NODE_OPTIONS ${flags}"` : "";
  return { text: joined(variable, call.command, passed && `-- ${passed}`), isCall: true };
}

/** Runs the files that are added to its end. */
export function selectCommand({ invocation, call }: Suite, file: string): Command | undefined {
  const { runner, start, options, targets, isWhole } = invocation;
  if (runner.selecting === undefined) return undefined;
  const flags = joined(runner.flags(file), runner.selecting);
  const hasFloor = [...start, ...options].some((word) => COVERAGE.test(word) || isMeter(word));
  if (call && isWhole && targets.length === 0 && !hasFloor) {
    return { text: joined(call.command, "--", call.extra.trim(), flags), isCall: true };
  }
  return { text: joined(...withoutFloor(start), ...withoutFloor(options), flags), isCall: false };
}

const isMeter = (word: string): boolean => /^(nyc|c8)$/.test(programOf(word));

/** A part of the tests would miss the project's floor for coverage. */
function withoutFloor(words: Invocation["start"]): string[] {
  return words.flatMap((word) =>
    COVERAGE.test(word) ? [] : isMeter(word) ? [word, "--check-coverage=false"] : [word],
  );
}
