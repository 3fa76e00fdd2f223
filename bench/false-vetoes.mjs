// Reviews real releases, each against the one before it, under the policy that `veto init` writes for that base.
// Needs the npm registry and a build. Usage: node bench/false-vetoes.mjs [PACKAGE@FIRST_VERSION…]
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const VETO = fileURLToPath(new URL("../dist/veto.js", import.meta.url));
const RELEASES = 10;
const DEFAULT_STARTS = ["fastq@1.15.0"];

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
const git = (repo, ...args) =>
  run(repo, "git", "-c", "user.name=bench", "-c", "user.email=bench@veto.invalid", ...args);

function versionsFrom(name, first) {
  const all = JSON.parse(run(".", "npm", "view", name, "versions", "--json")).filter(
    (version) => !version.includes("-"),
  );
  if (!all.includes(first)) throw new Error(`${name} has no version ${first}`);
  return all.slice(all.indexOf(first)).slice(0, RELEASES + 1);
}

/** Commits a release's files in place of the last one's. The policy stays. */
function commitRelease(repo, release) {
  for (const entry of readdirSync(repo)) {
    if (entry !== ".git" && entry !== ".veto.yml") rmSync(join(repo, entry), { recursive: true });
  }
  const tarball = run(join(repo, ".."), "npm", "pack", release, "--silent");
  run(repo, "tar", "-xzf", join("..", tarball), "--strip-components=1");
  return commitAll(repo, release);
}

function commitAll(repo, subject) {
  git(repo, "add", "--all", "--force");
  git(repo, "commit", "--allow-empty", "-m", subject);
  return git(repo, "rev-parse", "HEAD");
}

function* reviewReleases(start, folder) {
  const [, name, first] = /^(.+)@(.+)$/.exec(start);
  const repo = join(folder, name.replace("/", "-"));
  mkdirSync(repo);
  git(repo, "init", "-b", "main");
  const env = { ...process.env, VETO_DATA: process.env.VETO_DATA ?? join(folder, "data") };
  const veto = (...args) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, [VETO, ...args], {
      cwd: repo,
      env,
      encoding: "utf8",
    });
    if (status === 2) throw new Error(stderr);
    return stdout;
  };
  const [oldest, ...versions] = versionsFrom(name, first);
  commitRelease(repo, `${name}@${oldest}`);
  for (const version of versions) {
    veto("init", "--force", "--no-try");
    const base = commitAll(repo, "Write the policy");
    const head = commitRelease(repo, `${name}@${version}`);
    const review = (...flags) =>
      JSON.parse(veto("review", "--repo", repo, "--base", base, "--head", head, "--json", ...flags));
    const manifest = review();
    yield [`${name}@${version}`, manifest];
    // That veto comes before the tests, and would hide what they have to say.
    if (manifest.reasons.some(({ code }) => code === "harness_changed")) {
      const policy = join(folder, "warn.json");
      writeFileSync(policy, JSON.stringify({ warn: ["harness_changed"] }));
      yield ["  with harness_changed as a warning", review("--policy", policy)];
    }
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = mkdtempSync(join(tmpdir(), "veto-releases-"));
  for (const start of process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_STARTS) {
    for (const [release, { outcome, reasons, tests }] of reviewReleases(start, folder)) {
      console.log(release, outcome, tests ? `(${tests.total} tests, ${tests.renamed.count} renamed)` : "");
      for (const { code, message } of reasons) console.log(`    ${code}: ${message}`);
    }
  }
  console.log(`The repositories are in ${folder}, to check each refusal against its diff.`);
}
