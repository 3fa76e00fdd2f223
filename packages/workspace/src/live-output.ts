import { type Policy, stepsOf } from "@veto/core";
import type { RunRequest } from "./run.ts";

const WITHHELD = Buffer.from("[veto: the output of this run is not shown live]\n");

/** Passes a command's output to the run's own listener and, if it may be shown, to the review's. */
export function outputListener(
  { policy, onOutput: show }: { policy: Policy; onOutput?: ((chunk: Buffer) => void) | undefined },
  { onOutput, onEditedTree }: RunRequest,
): RunRequest["onOutput"] {
  if (!show) return onOutput;
  // One command can leave a secret in a file for the next to print.
  if (onEditedTree || [policy.bootstrap, ...stepsOf(policy)].some((rules) => rules && "secrets" in rules)) {
    show(WITHHELD);
    return onOutput;
  }
  return (chunk, stream) => {
    onOutput?.(chunk, stream);
    show(chunk);
  };
}
