import type { RunRequest } from "./run.ts";

const WITHHELD = Buffer.from("[veto: the output of this run is not shown live]\n");

/** Passes a command's output, whose secrets the sandbox has masked, to the run's own listener and to the review's. */
export function outputListener(
  { onOutput: show }: { onOutput?: ((chunk: Buffer) => void) | undefined },
  { onOutput, onEditedTree }: RunRequest,
): RunRequest["onOutput"] {
  if (!show) return onOutput;
  if (onEditedTree) {
    show(WITHHELD);
    return onOutput;
  }
  return (chunk, stream) => {
    onOutput?.(chunk, stream);
    show(chunk);
  };
}
