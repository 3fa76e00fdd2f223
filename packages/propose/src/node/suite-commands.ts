import { COVERAGE_FLAG } from "./coverage.ts";
import { type Invocation, programOf } from "./invocation.ts";
import type { Suite } from "./parts.ts";
import { type CallScript, words } from "./scripts.ts";

/** A command in the folder of its package. A call of a script needs nothing added to PATH. */
export interface Command {
  text: string;
  isCall: boolean;
}

/** Runs the suite with its report on: through its script where that can take the flags, and otherwise as a copy. */
export function runCommand({ invocation, call, owner }: Suite, file: string, callScript: CallScript): Command {
  const { runner, start, options, targets, isWhole } = invocation;
  const flags = words(runner.flags(file), owner.folder !== "." && runner.mayFindNone);
  if (!call || !isWhole) return { text: words(...start, flags, ...options, ...targets), isCall: false };
  const args = words(call.args, !runner.flagsComeFirst && flags);
  const variable = runner.flagsComeFirst && `NODE_OPTIONS="$NODE_OPTIONS ${flags}"`;
  return { text: words(variable, callScript({ ...call, args })), isCall: true };
}

/** Runs the files that are added to its end. */
export function selectCommand({ invocation, call }: Suite, file: string, callScript: CallScript): Command | undefined {
  const { runner, start, options, targets, isWhole } = invocation;
  if (runner.selecting === undefined) return undefined;
  const flags = words(runner.flags(file), runner.selecting);
  const hasFloor = [...start, ...options].some((word) => COVERAGE_FLAG.test(word) || isMeter(word));
  if (call && isWhole && targets.length === 0 && !hasFloor && flags) {
    return { text: callScript({ ...call, args: words(call.args, flags) }), isCall: true };
  }
  return { text: words(...withoutFloor(start), ...withoutFloor(options), flags), isCall: false };
}

const isMeter = (word: string): boolean => /^(nyc|c8)$/.test(programOf(word));

/** A part of the tests would miss the project's floor for coverage. */
function withoutFloor(given: Invocation["start"]): string[] {
  return given.flatMap((word) =>
    COVERAGE_FLAG.test(word) ? [] : isMeter(word) ? [word, "--check-coverage=false"] : [word],
  );
}
