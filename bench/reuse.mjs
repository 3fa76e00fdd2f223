// What reuse saves on a made-up project, what watching a run costs, and how choosing the tests grows with a project.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { backtest, veto, withFolder } from "./backtest.mjs";
import { median } from "./fleet/rig.mjs";
import { change, createRepository, STEPS_ONLY, sh, timed } from "./review.mjs";

const [FILES, ROUNDS] = [40, 3];
const RUN = "node --test --test-reporter=tap";
const test = { run: `${RUN} test/*.test.js`, select: `${RUN} {files}`, isolated: true, report: { format: "tap" } };

const PROJECT = {
  "README.md": "# Parts\n",
  ...Object.fromEntries(
    Array.from({ length: FILES }, (_, n) => [
      [`src/part-${n}.js`, "exports.value = 1;\n"],
      [
        `test/part-${n}.test.js`,
        `require("node:test")("part ${n}", () => require("node:assert").equal(require("../src/part-${n}.js").value, 1));\n`,
      ],
    ]).flat(),
  ),
};

export default function reuse() {
  return withFolder(async (folder) => {
    const repo = join(folder, "repo");
    const base = await createRepository(repo, PROJECT);
    return [...(await warmReviews(folder, repo, base)), await watching(repo, base), await choosing(folder)];
  });
}

async function warmReviews(folder, repo, base) {
  let serial = 0;
  const review = async (file, line) => {
    const head = await change(repo, base, file, ++serial, line);
    await writeFile(join(folder, "task.json"), JSON.stringify({ kind: "commit", repo, base, head, policy: { test } }));
    const { outcome, run } = JSON.parse(await veto(folder, ["review", "task.json", "--json"]));
    return { outcome, runs: run.commands.length, ms: Date.parse(run.finished_at) - Date.parse(run.started_at) };
  };
  await review("README.md");
  const docs = await review("README.md");
  const [ratios, suiteMs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    await sh(repo, `git checkout -q ${base}`);
    suiteMs.push(await timed(() => sh(repo, `unset NODE_EXTRA_CA_CERTS; ${test.run} >/dev/null`)));
    const { outcome, ms } = await review(`src/part-${round}.js`, "exports.value = 2;");
    if (outcome !== "rejected") throw new Error(`a change that breaks a test was ${outcome}`);
    ratios.push(ms / suiteMs.at(-1));
  }
  return [
    {
      work: "An edit of the docs",
      baseline: "",
      measured: `${docs.runs} commands, in ${docs.ms} ms`,
      reach: "no test run",
      holds: docs.outcome === "passed" && docs.runs === 0,
    },
    {
      work: `Rejecting a change that breaks one test file of ${FILES}`,
      baseline: `the suite: ${Math.round(median(suiteMs))} ms`,
      measured: `${median(ratios).toFixed(2)} of its time`,
      reach: "0.5 of its time",
      holds: median(ratios) <= 0.5,
    },
  ];
}

/** With no report and no reuse, a review is one watched run, and the reading of its trace. */
async function watching(repo, base) {
  let head = base;
  for (let round = 0; round < ROUNDS; round++) head = await change(repo, head, "README.md", `watched-${round}`);
  const policy = { ...STEPS_ONLY, reuse: false, test: { run: test.run } };
  const commits = await backtest(repo, policy, ["--head", head, "--count", String(ROUNDS)]);
  const ratio = median(commits.map(({ duration_ms, plain_ms }) => duration_ms / plain_ms));
  return {
    work: `A whole run of ${FILES} test files that do little but start Node, while its reads are watched`,
    baseline: `the same run unwatched: ${median(commits.map(({ plain_ms }) => plain_ms))} ms`,
    measured: `${ratio.toFixed(2)} times as long`,
    reach: "1.15 times as long",
    holds: ratio <= 1.15,
  };
}

async function choosing(folder) {
  const outfile = join(folder, "choose.mjs");
  const contents = `export * from "./attribute.ts"; export * from "./choose.ts"; export { Changes } from "@veto/workspace";`;
  const resolveDir = fileURLToPath(new URL("../packages/review/src/reuse", import.meta.url));
  const banner = { js: 'import { createRequire as r } from "node:module"; const require = r(import.meta.url);' };
  await build({ stdin: { contents, resolveDir }, outfile, bundle: true, platform: "node", format: "esm", banner });
  const { attribute, chooseHidden, Changes } = await import(pathToFileURL(outfile));
  const cpuMs = (count) => {
    const trace = madeUpTrace(count);
    const before = process.cpuUsage();
    const inputs = attribute(trace, { mayBe: (path) => path.endsWith(".test.js"), reported: new Set(), hidden: [] });
    const changes = new Changes().addListings(new Map([["src/0/0.js", "f1"]]), new Map([["src/0/0.js", "f2"]]));
    const hidden = chooseHidden({ unexplained: false }, inputs, changes);
    if (hidden.length !== count - 1) throw new Error(`${count - hidden.length} tests were chosen, and not one`);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };
  const [small, large] = [1000, 10_000].map((count) => median([1, 2, 3].map(() => cpuMs(count))));
  return {
    work: "Choosing what to run among 10,000 test files, and 50,000 files in all",
    baseline: `a tenth of each: ${Math.round(small)} ms of CPU`,
    measured: `${(large / small).toFixed(1)} times as long`,
    reach: "at most 15 times as long",
    holds: large / small <= 15,
  };
}

/** A runner that is given each test file by name, and starts a process for it which opens four sources. */
function madeUpTrace(count) {
  const files = Array.from({ length: count }, (_, n) => `test/${n}.test.js`);
  const touch = (use, at, listedAt = []) => ({ use, times: [at], wrote: false, listedAt });
  const processOf = (parent, args, at, touched) => ({
    ...{ parent, args, folder: "/veto/tree", startedAt: at, endedAt: at },
    touched: new Map(touched),
  });
  const runner = processOf(undefined, files, 0, [["test", touch("looked", 0, [0])]]);
  const tests = files.map((file, n) => {
    const paths = [file, ...[0, 1, 2, 3].map((part) => `src/${n}/${part}.js`)];
    const touched = paths.map((path) => [path, touch("opened", n + 1)]);
    return processOf(runner, [file], n + 1, touched);
  });
  return { processes: [runner, ...tests] };
}
