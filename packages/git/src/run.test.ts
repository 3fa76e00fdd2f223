import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { GitError, git, OutputTooLarge, runGit } from "./run.ts";

const { env } = process;
const alias = (script) => ["-c", `alias.do=!${script}`, "do"];

test("the host's settings reach only a command that asks for credentials, and never aim it elsewhere", async () => {
  const home = scratchFolder();
  writeFiles(home, { ".gitconfig": "[veto]\nsecret = yes\n" });
  const host = { PATH: env.PATH, HOME: home, GIT_DIR: "/nowhere", GIT_TRACE: join(home, "trace") };
  const options = { env: host, cwd: createRepository({}).path };
  expect((await runGit(["config", "veto.secret"], options)).exitCode).toBe(1);
  expect(String(await git(["config", "veto.secret"], { ...options, credentials: true }))).toBe("yes\n");
  expect(String(await git(["rev-parse", "--git-dir"], { ...options, credentials: true }))).toBe(".git\n");
  expect(existsSync(join(home, "trace"))).toBe(false);
});

test("a repository's hooks do not run", async () => {
  const { path } = createRepository({});
  writeFiles(path, { ".git/hooks/post-checkout": { script: "#!/bin/sh\ntouch sprung\n" } });
  await git(["checkout", "-q", "-b", "other"], { env, cwd: path });
  expect(existsSync(join(path, "sprung"))).toBe(false);
});

test("a complaint holds git's own lines, without credentials", async () => {
  const says = "echo password=hunter2 >&2; echo fatal: no https://me:hunter2@example.test/a >&2; false";
  await expect(git(alias(says), { env })).rejects.toEqual(new GitError("no https://example.test/a"));
});

test("an abort ends git's children too", async () => {
  const cwd = scratchFolder();
  const controller = new AbortController();
  const running = runGit(alias("echo $$ > draft; mv draft pid; exec sleep 600"), {
    env,
    cwd,
    signal: controller.signal,
  });
  await expect.poll(() => existsSync(join(cwd, "pid"))).toBe(true);
  controller.abort(new Error("withdrawn"));
  await expect(running).rejects.toThrow("withdrawn");
  const command = `/proc/${readFileSync(join(cwd, "pid"), "utf8").trim()}/exe`;
  await expect.poll(() => existsSync(command)).toBe(false);
});

test("git is stopped at its limits, and its absence is an error", async () => {
  await expect(runGit(alias("yes"), { env, maxBytes: 1000 })).rejects.toBeInstanceOf(OutputTooLarge);
  await expect(runGit(alias("sleep 600"), { env, timeoutMs: 50 })).rejects.toThrow("no answer");
  await expect(runGit(["version"], { env: { PATH: scratchFolder() } })).rejects.toThrow("could not be started");
});
