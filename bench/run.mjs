// Runs each benchmark beside its baseline, and prints one table. `node bench/run.mjs fleet diff` runs only those.
import { availableParallelism, cpus, totalmem } from "node:os";

const ALL = ["review", "fleet", "scaling", "diff", "startup", "reports", "scan"];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : ALL;
const unknown = chosen.filter((name) => !ALL.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(", ")}. Choose from ${ALL.join(", ")}.`);
  process.exit(2);
}

const rows = [];
for (const name of chosen) {
  console.error(`Running ${name}…`);
  const { default: run } = await import(`./${name}.mjs`);
  rows.push(...(await run()));
}

console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 1024 ** 3)} GB, Node ${process.version}\n`,
);
console.log("| Work | Baseline | Measured | Target | Holds |\n|---|---|---|---|---|");
for (const { work, baseline, measured, reach, holds } of rows) {
  console.log(`| ${work} | ${baseline} | ${measured} | ${reach} | ${holds ? "yes" : "no"} |`);
}
