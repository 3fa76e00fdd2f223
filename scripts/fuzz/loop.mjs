// Runs one target on mutated inputs, and keeps each input that takes a branch as none before it has.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { below, inflate, mutate, pick } from "./mutate.mjs";

const SLOW_CPU_MS = 1500;
const INFLATE_ONE_IN = 400;

const { target, words, corpus: folder, seconds, input, progress } = workerData;
const { seeds, fuzz } = createRequire(import.meta.url)(target);
const counters = Object.values(globalThis.__coverage__).flatMap(({ s, b }) => [s, ...Object.values(b)]);
const cells = counters.flatMap((counts) => Object.keys(counts).map((key) => ({ counts, key: Number(key), seen: 0 })));
const problems = new Set();

/** Whether a counter reached a new order of magnitude. */
function tookNewPath() {
  let isNew = false;
  for (const cell of cells) {
    const count = cell.counts[cell.key];
    if (count === 0) continue;
    cell.counts[cell.key] = 0;
    const bit = 1 << (32 - Math.clz32(Math.min(count, 32)));
    isNew ||= (cell.seen & bit) === 0;
    cell.seen |= bit;
  }
  return isNew;
}

async function run(text) {
  const bytes = Buffer.from(text, "latin1");
  input.set(bytes);
  progress.set([progress[0] + 1, bytes.length]);
  const started = process.cpuUsage();
  try {
    await fuzz(bytes);
    const cpuMs = process.cpuUsage(started).user / 1000;
    if (cpuMs > SLOW_CPU_MS) parentPort.postMessage({ problem: `it takes ${Math.round(cpuMs)} ms`, bytes });
  } catch (error) {
    // One input for each place that throws.
    const place = /^ +at .*/m.exec(error.stack)?.[0];
    if (!problems.has(place)) parentPort.postMessage({ problem: error.stack.slice(0, 1000), bytes });
    problems.add(place);
  }
}

const corpus = [
  ...seeds().map((seed) => Buffer.from(seed).toString("latin1")),
  ...readdirSync(folder).map((name) => readFileSync(join(folder, name), "latin1")),
];
for (const text of corpus) {
  await run(text);
  tookNewPath();
}
for (const end = Date.now() + seconds * 1000; Date.now() < end; ) {
  const isInflated = below(INFLATE_ONE_IN) === 0;
  const text = isInflated ? inflate(pick(corpus)) : mutate(corpus, words);
  await run(text);
  if (!tookNewPath() || isInflated) continue;
  corpus.push(text);
  writeFileSync(join(folder, createHash("sha256").update(text).digest("hex").slice(0, 16)), text, "latin1");
}
const reached = `${cells.filter(({ seen }) => seen).length} of ${cells.length} statements and branches`;
const cpuS = Math.round(process.cpuUsage().user / 1e6);
parentPort.postMessage({
  summary: `${progress[0]} runs, ${corpus.length} inputs kept, ${reached} reached; ${cpuS} s of CPU so far`,
});
