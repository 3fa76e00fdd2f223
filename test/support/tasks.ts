import { readdirSync, readFileSync } from "node:fs";
import { createRepository } from "./repository.ts";

export const APPROVES = { pass: true, score: 0.9 };

/** A task that needs no repository. */
export function diffTask(fields = {}, line = "new") {
  return {
    kind: "patch",
    patch: `diff --git a/notes.md b/notes.md\n--- a/notes.md\n+++ b/notes.md\n@@ -1 +1 @@\n-old\n+${line}\n`,
    ...fields,
  };
}

/** Lines for the policy of a test that is not about how closely a change is examined. */
export const PLAIN_POLICY = 'strength: { mutants: 0, canary: false, compare: false }\npaths: { unread: ["**"] }\n';

/** A repository whose tests are `check.sh`. The branch `good` passes them and `bad` does not. */
export function checkedRepository() {
  const repo = createRepository({
    "check.sh": "! cat fault 2>/dev/null\n",
    ".veto.yml": `${PLAIN_POLICY}test:\n  run: sh check.sh\n`,
  });
  repo.branch("good", { "notes.md": "new\n" });
  repo.branch("bad", { fault: "broken\n" });
  const task = (head, fields = {}) => ({
    kind: "commit",
    repo: repo.path,
    base: "main",
    head,
    review: APPROVES,
    ...fields,
  });
  return { ...repo, task };
}

/** A test command that runs until `release` is called, and whose processes can be told from all others. */
export function heldCommand() {
  const seconds = `600.${Math.floor(Math.random() * 1e9)}`;
  const isOurs = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  const pids = () => readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isOurs(name));
  const release = () => {
    for (const pid of pids()) process.kill(Number(pid));
  };
  return { commands: { test: `sleep ${seconds}; true` }, pids, release };
}
