// npm run fuzz -- [--seconds N] [TARGET…]: fuzzes each target of test/fuzz in turn, guided by coverage.
// Jazzer.js would do this, but its releases either download a binary or need a newer C library than Debian 12 has.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { bundleTarget } from "./fuzz/bundle.mjs";
import { MAX_BYTES } from "./fuzz/mutate.mjs";
import { ROOT } from "./setup/run.mjs";

/** By the time of the processor, so that a busy machine makes no finding. */
const STALL_CPU_MS = 20_000;

process.chdir(ROOT);
const options = { seconds: { type: "string", default: "600" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const known = readdirSync("test/fuzz").map((file) => basename(file, ".ts"));
if (positionals.some((name) => !known.includes(name)) || !/^[1-9]\d*$/.test(values.seconds)) {
  console.error(`usage: npm run fuzz -- [--seconds N] [${known.join("|")}]…`);
  process.exit(2);
}
for (const name of positionals.length > 0 ? positionals : known) await fuzz(name, Number(values.seconds));

/** The loop has a thread of its own, so that this one can save an input on which it never returns. */
async function fuzz(name, seconds) {
  const corpus = `.fuzz/${name}`;
  mkdirSync(corpus, { recursive: true });
  const [input, progress] = [
    new Uint8Array(new SharedArrayBuffer(MAX_BYTES)),
    new Int32Array(new SharedArrayBuffer(8)),
  ];
  const workerData = { ...(await bundleTarget(name)), corpus, seconds, input, progress };
  const worker = new Worker(new URL("fuzz/loop.mjs", import.meta.url), { workerData });
  const report = (problem, bytes) => {
    const path = `${corpus}-finding-${createHash("sha256").update(bytes).digest("hex").slice(0, 8)}`;
    writeFileSync(path, bytes);
    console.log(`${path}: ${problem}`);
    process.exitCode = 1;
  };
  let last = { runs: 0 };
  const watch = setInterval(() => {
    const [runs, length] = progress;
    if (runs === 0 || runs !== last.runs) last = { runs, cpu: process.cpuUsage() };
    else if (process.cpuUsage(last.cpu).user / 1000 > STALL_CPU_MS) {
      report("it does not return", input.slice(0, length));
      worker.terminate();
    }
  }, 1000);
  worker.on("message", ({ problem, bytes, summary }) =>
    summary ? console.log(`${name}: ${summary}`) : report(problem, bytes),
  );
  await once(worker, "exit").finally(() => clearInterval(watch));
}
