// What the checks of `version: 2` cost on the last 50 commits of the repository that VETO_BENCH_REPO names.
// VETO_BENCH_POLICY is its policy file, which needs a `test.select`.
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import { CLI, median } from "./fleet/rig.mjs";

export default async function history() {
  const { VETO_BENCH_REPO: repo, VETO_BENCH_POLICY: policyFile } = process.env;
  if (!repo || !policyFile) {
    console.error("The rows on real commits are left out: set VETO_BENCH_REPO and VETO_BENCH_POLICY.");
    return [];
  }
  const policy = parse(await readFile(policyFile, "utf8"));
  const weak = await backtest(repo, { ...policy, strength: { mutants: 0, canary: false } });
  const runs = weak.test_runs / weak.commits.length;
  const strong = await backtest(repo, policy);
  const ratio = median(strong.commits.flatMap(({ duration_ms, test_ms }) => (test_ms ? duration_ms / test_ms : [])));
  const labels = Object.entries(weak.test_runs_by_label).map(([label, count]) => `${count} \`${label}\``);
  return [
    {
      work: `${weak.commits.length} successive commits of ${basename(repo)}, under \`version: 2\` without \`strength\``,
      baseline: "",
      measured: `${runs.toFixed(2)} test runs a review (${labels.join(", ")})`,
      reach: "1.3 test runs",
      holds: runs <= 1.3,
    },
    {
      work: "The same with `strength` and `select`",
      baseline: `one test run: ${median(strong.commits.flatMap(({ test_ms }) => test_ms ?? []))} ms`,
      measured: `a median of ${ratio.toFixed(1)} times as long`,
      reach: "3 times as long",
      holds: ratio <= 3,
    },
  ];
}

/** The summary, with the time of each review's own run of the suite. It starts with empty caches. */
async function backtest(repo, policy) {
  const folder = await mkdtemp(join(tmpdir(), "veto-bench-"));
  const options = { env: { ...process.env, VETO_DATA: join(folder, "data") }, maxBuffer: 2 ** 26 };
  const veto = async (...args) => {
    const { stdout } = await promisify(execFile)(process.execPath, [CLI, ...args, "--json"], options).catch((error) => {
      if (!error.stdout) throw error;
      return error;
    });
    return JSON.parse(stdout);
  };
  try {
    await writeFile(join(folder, "policy.yml"), JSON.stringify(policy));
    const summary = await veto("backtest", "--repo", repo, "--policy", join(folder, "policy.yml"));
    for (const commit of summary.commits) {
      const { run } = await veto("show", "--local", commit.id);
      commit.test_ms = run.commands?.find(({ step, side }) => step === "tests" && side === "head")?.duration_ms;
    }
    return summary;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
