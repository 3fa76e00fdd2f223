// How long a review takes through the command line, MCP, HTTP and a pull request, on real repositories.
// VETO_BENCH_REPO lists their clones. The change is the latest commit of each that edits both sources and tests.
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { startFleet } from "../scripts/demo/fleet.mjs";
import { startGitea } from "../scripts/demo/gitea.mjs";
import { GITEA, installPrograms } from "../scripts/setup/programs.mjs";
import { backtest, policyFor, withFolder } from "./backtest.mjs";
import { commandLine, http, mcp, pullRequest } from "./interfaces/callers.mjs";

const IS_TEST = /(^|\/)(tests?|__tests__)\/|[._](test|spec)\./;
const IS_CODE = /\.([cm]?[jt]sx?|py|go|rs|java)$/;
/** What an interface may add to the quickest one, beside the time of the commands. */
const MOST_ADDED_S = 2;

export default async function interfaces() {
  const repos = process.env.VETO_BENCH_REPO?.split(",") ?? [];
  if (repos.length === 0) console.error("The rows on interfaces are left out: set VETO_BENCH_REPO.");
  else installPrograms([GITEA]);
  const rows = [];
  for (const repo of repos) rows.push(...(await withFolder((folder) => measure(folder, repo))));
  return rows;
}

async function measure(folder, source) {
  const policy = await policyFor(source);
  const project = prepare(folder, source, policy);
  const [{ plain_ms }] = await backtest(project.path, parse(policy), ["--head", "main", "--count", "1"]);
  const [gitea, fleet] = [await startGitea(join(folder, "gitea")), await startFleet(folder, [])];
  const byWork = new Map();
  const note = (work, name, seconds, { outcome, run }) => {
    const inCommands = (run.commands ?? []).reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000;
    byWork.set(work, [...(byWork.get(work) ?? []), { name, seconds, outcome, beside: seconds - inCommands }]);
    console.error(
      `${work}, ${name}: ${outcome} in ${seconds.toFixed(1)} s, ${inCommands.toFixed(1)} s of them in commands`,
    );
  };
  try {
    await fleet.ready();
    for (const open of [commandLine, mcp, http, pullRequest]) {
      const caller = await open({ folder, project, fleet, gitea });
      await timeEachWork(project, caller, note).finally(() => caller.close?.());
    }
  } finally {
    await Promise.all([fleet.stop(), gitea.stop()]);
  }
  return Array.from(byWork, ([work, times]) => rowFor(`${basename(source)}: ${work}`, times, plain_ms));
}

async function timeEachWork(project, caller, note) {
  const timed = async (work, call) => {
    const startedAt = performance.now();
    const getManifest = await call();
    const seconds = (performance.now() - startedAt) / 1000;
    const manifest = await getManifest();
    if (work) note(work, caller.name, seconds, manifest);
    return manifest;
  };
  const review = (work, files) => {
    const branch = project.branchWith(files);
    return timed(work, () => caller.review(branch));
  };
  // The first review installs, and runs the base.
  await review(undefined, []);
  await review("an edit of the docs", []);
  await review("a real commit", [...project.sources, ...project.tests]);
  await review("its tests without its code", project.tests);
  const untested = await review("its code without its tests", project.sources);
  if (untested.signoff?.needed.length && caller.signOff) await timed("a sign-off", () => caller.signOff(untested));
}

/** A clone whose `main` is the commit's parent with the policy. */
function prepare(folder, source, policy) {
  const path = join(folder, "clone");
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@veto.invalid"];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], { cwd: path, encoding: "utf8", stdio: "pipe" }).trim();
  execFileSync("git", ["clone", "-q", source, path]);
  const filesOf = (commit) => git("diff", "--name-only", "--diff-filter=AM", `${commit}^`, commit).split("\n");
  const split = (files) => ({
    tests: files.filter((file) => IS_TEST.test(file)),
    sources: files.filter((file) => IS_CODE.test(file) && !IS_TEST.test(file)),
  });
  const commit = git("rev-list", "--first-parent", "HEAD")
    .split("\n")
    .find((hash) => Object.values(split(filesOf(hash))).every(({ length }) => length > 0));
  console.error(`The change is ${git("log", "-1", "--format=%h %s", commit)}`);
  git("checkout", "-q", "-B", "main", `${commit}^`);
  writeFileSync(join(path, ".veto.yml"), policy);
  git("add", "-A");
  git("commit", "-q", "-m", "Add the policy");
  let serial = 0;
  /** Each has a comment of its own in every source, so that no review repeats an earlier one. */
  const branchWith = (files) => {
    const branch = `change-${++serial}`;
    git("checkout", "-q", "-B", branch, "main");
    if (files.length > 0) git("checkout", commit, "--", ...files);
    else appendFileSync(join(path, "README.md"), `\nEdition ${serial}.\n`);
    for (const file of files.filter((it) => IS_CODE.test(it)))
      appendFileSync(join(path, file), `\n${file.endsWith(".py") ? "\n#" : "//"} Edition ${serial}.\n`);
    git("commit", "-q", "-a", "-m", branch);
    return branch;
  };
  return { path, git, branchWith, ...split(filesOf(commit)) };
}

function rowFor(work, times, plainMs) {
  const beside = times.map((it) => it.beside);
  const outcomes = [...new Set(times.map(({ outcome }) => outcome))];
  const each = times.map((it) => `${it.name} ${it.seconds.toFixed(1)} s (${it.beside.toFixed(1)} beside the commands)`);
  return {
    work: `${work} (${outcomes.join(", ")})`,
    baseline: `each step once: ${(plainMs / 1000).toFixed(1)} s`,
    measured: each.join("; "),
    reach: `one outcome, and no interface adds over ${MOST_ADDED_S} s`,
    holds: outcomes.length === 1 && Math.max(...beside) - Math.min(...beside) <= MOST_ADDED_S,
  };
}
