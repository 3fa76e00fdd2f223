// What reviews cost on the latest commits of real repositories, beside ordinary CI, and whether reuse alters a verdict.
// VETO_BENCH_REPO lists their clones, with commas between. Each gets the policy that `veto init` writes, or VETO_BENCH_POLICY.
import { basename } from "node:path";
import { parse } from "yaml";
import { backtest, policyFor } from "./backtest.mjs";
import { median } from "./fleet/rig.mjs";

/** By the name of the clone's folder: what is compared, and the most that the ratio may be. */
const MARKS = {
  "es-toolkit": { count: 50, measure: testRuns, most: 0.25 },
  hono: { count: 50, measure: testRuns, most: 0.5 },
  clack: { count: 30, measure: medianReview, most: 0.5, worst: 3 },
  "fast-uri": { count: 50, measure: allReviews, most: 3 },
};
const OTHERS = { count: 30, measure: medianReview, most: 0.5 };

const sum = (values) => values.reduce((total, value) => total + value, 0);
const seconds = (ms) => `${Math.round(ms / 1000)} s`;

/** `verdict_digest` will not do, since it covers the policy, of which `reuse` is a part. */
function verdictOf({ outcome, reasons, signoff, account, tests }) {
  const [codes, items] = [reasons.map(({ code }) => code), signoff?.needed.map(({ item }) => item)];
  return JSON.stringify([outcome, codes, items, account?.files, tests?.total, tests?.failed]);
}

export default async function history() {
  const { VETO_BENCH_REPO: repos, VETO_BENCH_COMMITS: commits } = process.env;
  if (!repos) console.error("The rows on real commits are left out: set VETO_BENCH_REPO.");
  const rows = [];
  for (const repo of repos?.split(",") ?? []) {
    const mark = MARKS[basename(repo)] ?? OTHERS;
    const written = await policyFor(repo);
    rows.push(...(await measureHistory(repo, parse(written), { ...mark, count: Number(commits ?? mark.count) })));
  }
  return rows;
}

async function measureHistory(repo, policy, { count, measure, most, worst = Infinity }) {
  const commits = (await backtest(repo, policy, ["--count", String(count)])).filter(({ plain_ms }) => plain_ms);
  const whole = await backtest(repo, { ...policy, reuse: false }, ["--count", String(count), "--no-baseline"]);
  const verdicts = new Map(whole.map(({ head, manifest }) => [head, verdictOf(manifest)]));
  const differing = commits.filter(({ head, manifest }) => verdicts.get(head) !== verdictOf(manifest));
  const { what, baseline, ratio, highest = 0 } = measure(commits, whole);
  const work = `${commits.length} successive commits of ${basename(repo)}, with every check on`;
  return [
    {
      work: `${work}: ${what}`,
      baseline,
      measured: `${ratio.toFixed(2)} times as long${highest ? `, and at worst ${highest.toFixed(1)}` : ""}`,
      reach: `${most} times as long${worst === Infinity ? "" : `, and at worst ${worst}`}`,
      holds: ratio <= most && highest <= worst,
    },
    {
      work: `${work}: verdicts that reuse alters`,
      baseline: "the same with `reuse: false`",
      measured: differing.map(({ head }) => head.slice(0, 8)).join(", ") || "none",
      reach: "none",
      holds: differing.length === 0,
    },
  ];
}

/** The suite's own time is taken from the reviews without reuse. Those runs are watched, so it is a little too high. */
function testRuns(commits, whole) {
  const timeOf = ({ manifest: { run, policy } }, isWanted) => {
    const chores = Object.entries(policy?.steps ?? {}).flatMap(([name, { report }]) => (report ? [] : name));
    const runs = (run.commands ?? []).filter(({ step }) => step !== "bootstrap" && !chores.includes(step));
    return runs.filter(isWanted).map(({ duration_ms }) => duration_ms);
  };
  const suiteMs = sum(whole.map((it) => timeOf(it, ({ step, side }) => step === "tests" && side === "head")[0] ?? 0));
  return {
    what: "all runs of the tests",
    baseline: `the suite once for each commit, watched: ${seconds(suiteMs)}`,
    ratio: sum(commits.flatMap((it) => timeOf(it, () => true))) / suiteMs,
  };
}

function medianReview(commits) {
  const ratios = commits.map(({ duration_ms, install_ms, plain_ms }) => (duration_ms - install_ms) / plain_ms);
  return {
    what: "the median review",
    baseline: `each step once, with the install cached: ${seconds(median(commits.map(({ plain_ms }) => plain_ms)))}`,
    ratio: median(ratios),
    highest: Math.max(...ratios),
  };
}

function allReviews(commits) {
  const plainMs = sum(commits.map(({ plain_ms }) => plain_ms));
  return {
    what: "all reviews",
    baseline: `each step once for each commit, with the install cached: ${seconds(plainMs)}`,
    ratio: sum(commits.map(({ duration_ms, install_ms }) => duration_ms - install_ms)) / plainMs,
  };
}
