// Runs `veto backtest` for the benchmarks.
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { CLI } from "./fleet/rig.mjs";

export async function withFolder(use) {
  const folder = await mkdtemp(join(tmpdir(), "veto-bench-"));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** What the command prints, with its data in `folder`. A verdict's exit code is no error. */
export async function veto(folder, args, cwd = folder) {
  const options = { cwd, env: { ...process.env, VETO_DATA: join(folder, "data") }, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, ...args], options).catch((error) => {
    if (!error.stdout) throw error;
    return error;
  });
  return stdout;
}

/** The text of the policy that `veto init` writes for a clone, or of the file VETO_BENCH_POLICY. */
export function policyFor(repo) {
  const file = process.env.VETO_BENCH_POLICY;
  return file ? readFile(file, "utf8") : withFolder((folder) => veto(folder, ["init", "--print"], repo));
}

/** The commits of the summary, each with its manifest. It starts with empty caches. */
export function backtest(repo, policy, flags) {
  return withFolder(async (folder) => {
    const json = async (...args) => JSON.parse(await veto(folder, [...args, "--json"]));
    await writeFile(join(folder, "policy.yml"), JSON.stringify(policy));
    const { commits } = await json("backtest", "--repo", repo, "--policy", join(folder, "policy.yml"), ...flags);
    for (const commit of commits) commit.manifest = await json("show", "--local", commit.id);
    return commits;
  });
}
