// Runs each benchmark beside its baseline, and prints one table. `node bench/run.mjs fleet diff` runs only those.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus, totalmem } from "node:os";
import { fileURLToPath } from "node:url";

const ALL = [
  "review",
  "image",
  "install",
  "reuse",
  "history",
  "interfaces",
  "fleet",
  "scaling",
  "thousand",
  "shards",
  "queue",
  "page",
  "diff",
  "startup",
  "reports",
  "scan",
];

// Each runs in a process of its own: a child's peak memory starts at its parent's, which an earlier benchmark would raise.
if (process.send) {
  const { default: run } = await import(`./${process.argv[2]}.mjs`);
  const measured = await run();
  await new Promise((resolve) => process.send(measured, resolve));
  process.exit(0);
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : ALL;
const unknown = chosen.filter((name) => !ALL.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(", ")}. Choose from ${ALL.join(", ")}.`);
  process.exit(2);
}

const rows = [];
for (const name of chosen) {
  console.error(`Running ${name}…`);
  const child = fork(fileURLToPath(import.meta.url), [name]).on("message", (measured) => rows.push(...measured));
  const [code] = await once(child, "close");
  if (code !== 0) process.exit(1);
}

console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 1024 ** 3)} GB, Node ${process.version}\n`,
);
console.log("| Work | Baseline | Measured | Target | Holds |\n|---|---|---|---|---|");
for (const { work, baseline, measured, reach, holds } of rows) {
  console.log(`| ${work} | ${baseline} | ${measured} | ${reach} | ${holds ? "yes" : "no"} |`);
}
