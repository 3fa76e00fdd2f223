import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { macWorkspace } from "./testing/workspace.ts";

const APPROVED = { err: "", evidence: { verdict: "approved" } };

test("tests see the commit, with untracked and ignored files beside it and no uncommitted edit", async () => {
  const committed = { "lib/a": "a\n", deleted: "x\n", run: { script: "true" } };
  const checks =
    "grep -q new notes; ./run; ls lib/a lib/extra deleted deps/x; [ ! -e staged ]; git log -1; touch notes made";
  const { repo, write, finalize } = macWorkspace({ committed, test: `set -e; ${checks}` });
  write({ "checkout/staged": "x" });
  repo.git("add", "staged");
  write({
    "checkout/notes": "edited\n",
    "checkout/deleted": null,
    "checkout/run": "false",
    "checkout/lib/extra": "",
    "checkout/deps/x": "",
  });
  const before = repo.git("status", "--porcelain");
  expect(await finalize()).toMatchObject(APPROVED);
  expect(repo.git("status", "--porcelain")).toBe(before);
});

test("tests see neither the key, nor the workspace, nor the checkout's own git settings", async () => {
  const { folder, repo, write, writeTask, finalize } = macWorkspace();
  repo.git("config", "remote.origin.url", "https://s3cret@veto.invalid/x");
  write({ "checkout/.git/credentials": "s3cret" });
  const command = `! printenv MAC_ATTESTATION_KEY && [ ! -e ${folder}/task.json ] && ! grep -r s3cret .git`;
  writeTask({ repository_contract: { test: { command } } });
  expect(await finalize({ VETO_SANDBOX_ENV: "MAC_ATTESTATION_KEY" })).toMatchObject(APPROVED);
});

test("a tool that names the checkout by its path reaches the commit's files", async () => {
  const { repo, write, finalize } = macWorkspace({ test: "deps/tool" });
  write({ "checkout/deps/tool": { script: `grep -q new ${repo.path}/notes` }, "checkout/notes": "edited\n" });
  expect(await finalize()).toMatchObject(APPROVED);
});

test("a linked worktree and a shallow clone serve as checkouts", async () => {
  const { folder, repo, finalize } = macWorkspace({ test: "git log -1 && grep -q new notes" });
  repo.git("worktree", "add", "--detach", join(folder, "linked"));
  repo.git("clone", "--depth=1", `file://${repo.path}`, join(folder, "shallow"));
  for (const name of ["linked", "shallow"]) {
    expect(await finalize({ MAC_TASK_REPO_WORKTREE: join(folder, name) })).toMatchObject(APPROVED);
  }
});

test("bootstrap runs only while a declared output is missing, and the tests see what it made", async () => {
  const bootstrap = {
    command: 'mkdir -p deps; touch "deps/it\'s"; echo made; echo warned >&2',
    creates: ["notes", "deps/it's"],
  };
  const { write, finalize } = macWorkspace({ bootstrap, test: "ls deps/it*" });
  const { evidence } = await finalize();
  expect(evidence.verdict).toBe("approved");
  expect(evidence.bootstrap).toEqual({
    ...bootstrap,
    missing_before: ["deps/it's"],
    returncode: 0,
    status: "pass",
    stdout: "made\n",
    stderr: "warned\n",
    duration_ms: expect.any(Number),
  });
  write({ "checkout/deps/it's": "" });
  expect((await finalize()).evidence.bootstrap.status).toBe("skipped");
});

test("a failed bootstrap vetoes, the tests still run, and long output is clipped by code points", async () => {
  const command = "printf '😀%.0s' {1..50000}; printf 'é%.0s' {1..4000} >&2; exit 2";
  const { evidence } = await macWorkspace({ bootstrap: { command } }).finalize();
  expect(evidence).toMatchObject({
    verdict: "rejected",
    tests: [{ status: "pass" }],
    bootstrap: { returncode: 2, creates: [], stderr: "é".repeat(4000) },
  });
  expect(evidence.bootstrap.stdout).toBe(`${"😀".repeat(1000)}\n… [46000 chars omitted] …\n${"😀".repeat(3000)}`);
});

test.each([
  [
    "MAC_WORKER_REPOSITORY_BOOTSTRAP_TIMEOUT",
    { bootstrap: { command: "sleep 999" } },
    { bootstrap: { returncode: 124, error: "bootstrap command timed out" } },
  ],
  ["MAC_WORKER_REPOSITORY_TEST_TIMEOUT", { test: "while echo; do sleep 0.05; done" }, { tests: [{ returncode: 124 }] }],
  ["MAC_TEST_STALL_TIMEOUT", { test: "sleep 999" }, { tests: [{ returncode: 124 }] }],
])("%s ends a command with 124", async (name, options, expected) => {
  const { evidence } = await macWorkspace(options).finalize({ [name]: "0.2" });
  expect(evidence).toMatchObject({ verdict: "rejected", ...expected });
});

test("an interrupted run signs nothing", async () => {
  const { folder, start } = macWorkspace({ test: "sleep 999" });
  const { finished, interrupt } = start();
  interrupt();
  expect(await finished).toMatchObject({ code: 1 });
  expect(readFileSync(join(folder, "mac-evidence.json"), "utf8")).not.toContain("signature");
});
