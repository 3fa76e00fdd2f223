import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchFolder, writeFiles } from "./scratch.ts";

const IDENTITY = ["-c", "user.name=Veto tests", "-c", "user.email=tests@veto.invalid"];

/** A real repository, on `main`, whose first commit holds `files`. */
export function createRepository(files, path = join(scratchFolder(), "repo")) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
  execFileSync("git", ["init", "-q", "-b", "main", path], { env });
  const git = (...args) => execFileSync("git", [...IDENTITY, ...args], { cwd: path, env, stdio: "pipe" }).toString();
  const commit = (edits) => {
    writeFiles(path, edits);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", "Edit");
    return git("rev-parse", "HEAD").trim();
  };
  /** Commits on a new branch from `main`, and goes back. */
  const branch = (name, edits) => {
    git("checkout", "-q", "-b", name, "main");
    const head = commit(edits);
    git("checkout", "-q", "main");
    return head;
  };
  return { path, base: commit(files), git, commit, branch };
}
