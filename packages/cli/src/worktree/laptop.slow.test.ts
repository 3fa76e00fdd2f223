import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram } from "@veto/installation";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startFleet } from "../../../../test/support/fleet.ts";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { checkedRepository, heldCommand, PLAIN_POLICY } from "../../../../test/support/tasks.ts";
import { BUILT_CLI, builtServer, CALC, idIn, PATIENT } from "../mcp/testing/agent.ts";
import { startVeto, veto } from "../testing/run.ts";
import { httpsAddress } from "./unpushed-patch.ts";

let fleet: Awaited<ReturnType<typeof startFleet>>;
beforeAll(async () => {
  // In a process of its own, since a test waits for git's hooks with this one blocked.
  fleet = await startFleet({ spawned: true });
});
afterAll(() => fleet?.stop());

/** A clone that no worker may read, on a machine that has git and no bubblewrap. */
async function laptop(origin) {
  const [home, programs] = [scratchFolder(), scratchFolder()];
  const tenant = `team-${Math.random().toString(36).slice(2)}`;
  await fleet.client.setTenant(tenant, { allowed_repos: [origin.path] });
  const { token } = await fleet.client.createToken({ name: "agent", tenant, scopes: ["read", "submit"] });
  symlinkSync(findProgram("git"), join(programs, "git"));
  const env = { PATH: programs, HOME: home, VETO_TOOLS: home, VETO_DATA: home, VETO_URL: fleet.url, VETO_TOKEN: token };
  const cwd = join(scratchFolder(), "clone");
  origin.git("clone", "-q", origin.path, cwd);
  const git = (...args) => origin.git("-C", cwd, ...args).trim();
  const commit = (edits) => {
    writeFiles(cwd, edits);
    git("add", "-A");
    git("commit", "-qm", "Edit");
  };
  return { cwd, env, home, git, commit, run: (args, more = {}) => veto(args, { cwd, env, ...more }) };
}

/** Makes the built command believe that it runs on another system, and gives the source of all that it loaded. */
function pretending(platform) {
  const folder = scratchFolder();
  const loaded = join(folder, "loaded");
  writeFiles(folder, {
    "hooks.mjs": `import { appendFileSync } from "node:fs";
      export const load = (url, context, next) => (appendFileSync(${JSON.stringify(loaded)}, url + "\\n"), next(url, context));`,
    "first.mjs": `import { register } from "node:module";
      register("./hooks.mjs", import.meta.url);
      Object.defineProperty(process, "platform", { value: "${platform}" });`,
  });
  const files = () => readFileSync(loaded, "utf8").match(/^file:.*/gm);
  const source = () => files().map((url) => readFileSync(fileURLToPath(url), "utf8"));
  return { env: { NODE_OPTIONS: `--import ${join(folder, "first.mjs")}` }, source: () => source().join("\n") };
}

test("with no bubblewrap, an agent takes a work tree from failing to passing through the fleet, and loads nothing of Linux", async () => {
  const { cwd, env, home, commit } = await laptop(createRepository(CALC));
  commit({ "calc.mjs": "export const add = (a, b) => a - b;\n" });
  const mac = pretending("darwin");
  const { call } = await builtServer(cwd, { ...env, ...mac.env });
  const rejected = await call("review_worktree", { seconds: 280 });
  expect(rejected).toMatch(/^rejected: [\s\S]*The test "adds" fails at test\/calc\.test\.mjs:4/);
  expect(await call("read_log", { id: idIn(rejected), search: "not ok" })).toContain("not ok 1 - adds");

  writeFiles(cwd, { "calc.mjs": "export const add = (a, b) => b + a;\n" });
  expect(await call("review_worktree", { seconds: 280 })).toMatch(/^passed: /);
  expect(readdirSync(home)).toEqual([]);
  expect(mac.source()).toContain("// packages/git/src/worktree.ts");
  expect(mac.source().match(/^\/\/ (packages\/(sandbox|workspace|review|store|fleet)|services)\/.*/gm)).toBeNull();
});

test("the fleet judges the very tree that merging the work tree into the fetched base gives", async () => {
  const origin = checkedRepository();
  origin.commit({ "old name": "1\n2\n3\n", "dos.txt": "a\r\nb\r\n", "run.sh": "true\n", kind: "a file\n" });
  const { cwd, git, commit, run } = await laptop(origin);
  git("mv", "old name", "new näme");
  commit({ "logo.png": Buffer.from([0, 255, 13, 10, 1]), ".gitignore": "private\n" });
  origin.commit({ "later.md": "landed meanwhile\n" });
  git("fetch", "-q");
  git("rm", "-q", "kind");
  symlinkSync("run.sh", join(cwd, "kind"));
  chmodSync(join(cwd, "run.sh"), 0o755);
  writeFiles(cwd, { "dos.txt": "a\r\nc", "latin.txt": Buffer.from("caf\xe9\n", "latin1"), private: "kept here\n" });

  const { out, err } = await run(["review", "--worktree", "--json"]);
  expect(err).toContain("Sending the changes since main to the fleet");
  commit({});
  git("merge", "-q", "--no-edit", "origin/main");
  expect(JSON.parse(out)).toMatchObject({ outcome: "passed", subject: { tree: git("rev-parse", "HEAD^{tree}") } });
});

test("what keeps a work tree from being sent is named, and a review that is interrupted is cancelled", async () => {
  const held = heldCommand();
  onTestFinished(held.release);
  const origin = createRepository({ ".veto.yml": `${PLAIN_POLICY}test:\n  run: ${held.commands.test}\n`, a: "1\n" });
  const { cwd, env, git, run } = await laptop(origin);
  writeFiles(cwd, { a: "2\n" });
  const reviewing = startVeto(["review", "--worktree", "--id", "left"], { cwd, env });
  await expect.poll(held.pids, PATIENT).toHaveLength(1);
  reviewing.interrupt();
  expect(await reviewing.finished).toMatchObject({ code: 2, err: expect.stringContaining("SIGTERM") });
  expect(JSON.parse((await run(["show", "left", "--wait", "--json"])).out).outcome).toBe("cancelled");

  const refusal = async (...flags) => (await run(["review", "--worktree", ...flags])).err;
  expect(await refusal("--base", "release")).toContain("origin has no branch release");
  git("remote", "set-url", "origin", "https://me:hunter2@git.invalid/shop/app.git");
  expect(await refusal()).toContain('"https://git.invalid/shop/app.git" is not among the allowed repositories');
  git("config", "veto.repo", "git@git.invalid:shop/other");
  expect(await refusal()).toContain('"https://git.invalid/shop/other.git" is not among');
  origin.commit({ a: "3\n" });
  git("fetch", "-q", origin.path, "main:refs/remotes/origin/main");
  expect(await refusal()).toContain("cannot be merged into origin/main: they conflict in a.");
  git("remote", "remove", "origin");
  expect(await refusal()).toContain("this checkout has none");

  const alone = { ...env, ...pretending("darwin").env, VETO_URL: "" };
  const { stderr } = spawnSync(process.execPath, [BUILT_CLI, "review", "--worktree"], { cwd, env: alone });
  expect(String(stderr)).toContain("sandbox needs Linux. To review on your team's fleet, set VETO_URL");
  expect([httpsAddress("ssh://git@Host:2222/a/b.git"), httpsAddress("/srv/a")]).toEqual([
    "https://host/a/b.git",
    undefined,
  ]);
});

test("as git's pre-push hook it blocks a failing commit whatever is on disk, and lets a deletion and a fix through", async () => {
  const origin = checkedRepository();
  const { cwd, env, git, commit } = await laptop(origin);
  writeFiles(cwd, { ".git/hooks/pre-push": `#!/bin/sh\nexec ${process.execPath} ${BUILT_CLI} hook "$@"\n` });
  chmodSync(join(cwd, ".git/hooks/pre-push"), 0o755);
  const push = (ref) => execFileSync("git", ["push", "-q", "origin", ref], { cwd, env, stdio: "pipe" });
  commit({ fault: "broken\n" });
  git("rm", "-q", "fault");
  expect(() => push("HEAD:refs/heads/topic")).toThrow(/tests_failed[\s\S]*`veto logs \w+`[\s\S]*The push is blocked/);
  push(":good");
  commit({ "notes.md": "mended\n" });
  push("HEAD:refs/heads/topic");
  expect(origin.git("branch", "--format=%(refname:short)")).toBe("bad\nmain\ntopic\n");
});

test("as a stop hook it blocks an agent while it edits, and lets it go once it cannot or will not mend the change", async () => {
  const origin = checkedRepository();
  const { cwd, env, git, run } = await laptop(origin);
  const stop = (stop_hook_active, more = {}) =>
    run(["hook"], { cwd: "/", stdin: JSON.stringify({ hook_event_name: "Stop", stop_hook_active, cwd }), ...more });
  const codeOf = async (...given) => (await stop(...given)).code;
  expect(await codeOf(false)).toBe(0);
  writeFiles(cwd, { fault: "broken\n" });
  expect(await stop(false)).toMatchObject({ code: 2, out: "", err: expect.stringContaining("Next: fix these") });
  expect(await codeOf(true)).toBe(1);
  writeFiles(cwd, { fault: "broken in another way\n" });
  expect(await codeOf(true)).toBe(2);

  git("clean", "-fq");
  writeFiles(cwd, { ".veto.yml": `${PLAIN_POLICY}test:\n  run: "true"\n` });
  expect(await stop(true)).toMatchObject({ code: 2, err: expect.stringContaining("a maintainer has to sign off") });
  expect(await codeOf(false)).toBe(1);
  expect((await run(["list", "--needs-signoff"])).err).toBe("No review matches.\n");

  const refused = { env: { ...env, VETO_TOKEN: "revoked" } };
  expect([await codeOf(false, refused), await codeOf(true, refused)]).toEqual([2, 1]);
  expect(await run(["hook"], { stdin: "what?" })).toMatchObject({ code: 2, err: expect.stringContaining("neither") });
});
