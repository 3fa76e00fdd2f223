// Real diffs: git's, between successive releases of a few npm packages. They are made once and kept in the temp folder.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const RELEASES = {
  lodash: ["3.10.1", "4.0.0", "4.17.21"],
  rxjs: ["5.5.12", "6.6.7", "7.8.1"],
  eslint: ["6.8.0", "8.57.0", "9.30.0"],
  webpack: ["4.47.0", "5.50.0", "5.99.0"],
  "date-fns": ["1.30.1", "2.30.0"],
};

const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, maxBuffer: 1 << 28, stdio: "pipe" });

/** One `{diff, numstat}` for each pair of releases. `numstat` is what git's --numstat -z says of the same pair. */
export function loadCorpus() {
  const key = createHash("sha256").update(JSON.stringify(RELEASES)).digest("hex").slice(0, 12);
  const folder = join(tmpdir(), `veto-diff-corpus-${key}`);
  if (!existsSync(folder)) makeCorpus(folder);
  const names = Object.entries(RELEASES).flatMap(([name, versions]) => versions.slice(1).map((to) => `${name}-${to}`));
  return names.map((name) => ({
    diff: readFileSync(join(folder, `${name}.diff`)),
    numstat: readFileSync(join(folder, `${name}.numstat`), "utf8"),
  }));
}

function makeCorpus(folder) {
  const work = mkdtempSync(`${folder}-`);
  const git = (...args) => run(work, "git", ...args);
  try {
    git("init", "-q");
    mkdirSync(join(work, "corpus"));
    for (const [name, versions] of Object.entries(RELEASES)) {
      const trees = versions.map((version) => treeOf(`${name}@${version}`, work, git));
      for (let index = 1; index < trees.length; index += 1) {
        const pair = ["diff", "-M", trees[index - 1], trees[index]];
        const path = join(work, "corpus", `${name}-${versions[index]}`);
        writeFileSync(`${path}.diff`, git(...pair));
        writeFileSync(`${path}.numstat`, git(...pair, "--numstat", "-z"));
      }
    }
    renameSync(join(work, "corpus"), folder);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

function treeOf(release, work, git) {
  const archive = run(work, "npm", "pack", "--silent", "--ignore-scripts", release).toString().trim();
  rmSync(join(work, "package"), { recursive: true, force: true });
  run(work, "tar", "-xzf", archive);
  git("read-tree", "--empty");
  git("add", "--force", "package");
  return git("write-tree", "--prefix=package/").toString().trim();
}
