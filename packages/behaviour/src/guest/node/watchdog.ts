import { Worker } from "node:worker_threads";

const WATCH = `const { beats, patienceMs } = require("node:worker_threads").workerData;
for (;;) {
  const last = Atomics.load(beats, 0);
  Atomics.wait(beats, 1, 0, patienceMs);
  if (last > 0 && Atomics.load(beats, 0) === last) process.kill(process.pid, "SIGKILL");
}`;

/**
 * Kills this process once the result has not been called for so long. A time limit on each call would cost a thread for
 * each, which takes longer than most calls do.
 */
export function startWatchdog(patienceMs: number): () => void {
  const beats = new Int32Array(new SharedArrayBuffer(8));
  new Worker(WATCH, { eval: true, workerData: { beats, patienceMs } }).unref();
  return () => void Atomics.add(beats, 0, 1);
}
