import { spawn } from "node:child_process";

/** A process's folder is empty once it has ended, even if its pid has been given to another. */
const WAIT_AND_KILL = 'cd "/proc/$1" && { read -r _; [ -e status ] && kill -9 "$1"; }';

/**
 * Kills a sandbox when the returned function is called, or when the worker dies. bwrap does that itself only for its
 * own user: it has given up its rights by then, so the kernel drops its signal to another.
 */
export function startReaper(pid: number): () => void {
  const reaper = spawn("/bin/sh", ["-c", WAIT_AND_KILL, "veto", String(pid)], {
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  reaper.on("error", () => {});
  return () => void reaper.stdin?.destroy();
}
