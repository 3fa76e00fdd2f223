import type { Command } from "../contract.ts";
import type { HardLimits } from "../limits/hard-limits.ts";
import { DESCRIPTORS } from "../view/bwrap-arguments.ts";

/**
 * The shell that stands between the worker and a command. On descriptor 3 it says `ready`, waits for a line, and
 * later gives the exit code. So a command never starts unwatched or for a worker that has died, and a failure of the
 * sandbox itself, which says neither, is never taken for the command's.
 */
export function launcher(command: Command, hardLimits: HardLimits, confined: boolean): string[] {
  const steps = [
    `exec ${DESCRIPTORS.userns}<&-`,
    'command -v "$1" >/dev/null || [ -x "/bin/$1" ] || { echo "$1 is not installed" >&2; exit 1; }',
    'shell=$(command -v "$1") || shell=/bin/$1',
    "echo ready >&3",
    "read -r _ <&3 || exit 1",
    // With no pid namespace to end them, the processes need someone to notice that the worker has gone.
    ...(confined ? [] : ["{ read -r _ <&3; kill -9 0; } >/dev/null 2>&1 &"]),
    // `kill 0` is a common way for a script to end its helpers.
    "trap : HUP INT QUIT TERM USR1 USR2",
    `(${rlimits(hardLimits, confined)}; exec "$shell" -c -- "$2") 3>&-`,
    'echo "$?" >&3',
  ];
  return ["/bin/sh", "-c", steps.join("\n"), "veto", command.shell ?? "sh", command.run];
}

/** A limit that cannot be set is already lower. dash calls -p what other shells call -u. */
function rlimits({ dataBytes, fileBytes, tasks }: HardLimits, confined: boolean): string {
  const calls = ["ulimit -c 0", `ulimit -f ${Math.ceil(fileBytes / 512)}`];
  if (dataBytes !== undefined) calls.push(`ulimit -d ${Math.ceil(dataBytes / 1024)}`);
  // Outside a user namespace, this one would count all that the user runs.
  if (confined && tasks !== undefined) calls.push(`ulimit -u ${tasks} || ulimit -p ${tasks}`);
  return `{ ${calls.join("; ")}; } 2>/dev/null`;
}
