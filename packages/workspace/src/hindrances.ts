// What the sandbox itself can keep a command from doing, although it works in a clone.
import { isGreen, type Run } from "./run.ts";

const CROSS_DEVICE = /\bEXDEV\b|cross-device link|CrossesDevices/i;

/** An overlay renames no folder of a lower layer. `mv` then copies it, after which it is an ordinary folder. */
export const COPY_FOLDERS_UP = `(for folder in * .[!.]* ..?*; do
  if [ -d "$folder" ] && [ ! -L "$folder" ]; then mv -- "$folder" .veto-copy && mv -- .veto-copy "$folder"; fi
done); `;

export function failedToRename(run: Run): boolean {
  if (run.ending !== "exited" || isGreen(run)) return false;
  if (run.trace) return run.trace.couldNotRename;
  const failures = [...(run.report?.value?.values() ?? [])].flatMap(({ message, excerpt }) => [message, excerpt]);
  return [run.log.toString("latin1"), ...failures].some((text) => CROSS_DEVICE.test(text ?? ""));
}

/** A process can have one tracer, and debuggers and leak checkers need to be it. */
export function failedToDebug(run: Run): boolean {
  return !isGreen(run) && run.trace?.couldNotDebug === true;
}
