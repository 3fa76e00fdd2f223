import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../../test/support/scratch.ts";
import { veto } from "../testing/run.ts";

const project = (body) => ({
  "package.json": '\uFEFF{ "scripts": { "test": "node --test" } }\r\n',
  "test/a.test.js": `require("node:test")("works", () => { ${body} });\n`,
});
const init = (cwd, ...args) => veto(["init", ...args], { cwd, env: { VETO_DATA: scratchFolder() } });

test("init writes a policy at the root, and the current commit passes under it", async () => {
  const repo = createRepository(project(""));
  const { code, out, err } = await init(join(repo.path, "test"), "--json");
  expect({ code, manifest: JSON.parse(out) }).toMatchObject({
    code: 0,
    manifest: { outcome: "passed", tests: { passed: 1 } },
  });
  expect(err).toContain("Found npm and node:test");
  expect(repo.git("status", "--short")).toBe("?? .veto.yml\n");
});

test("a trial that fails names the test, and leaves the policy to be edited", async () => {
  const repo = createRepository(project("throw new Error()"));
  expect(await init(repo.path)).toMatchObject({ code: 3, out: expect.stringContaining("works") });
  expect(existsSync(join(repo.path, ".veto.yml"))).toBe(true);
});

test("a policy that exists is replaced only with --force", async () => {
  const { path } = createRepository(project(""));
  const policy = () => readFileSync(join(path, ".veto.yml"), "utf8");
  writeFiles(path, { ".veto.yml": "mine" });
  expect(await init(path)).toMatchObject({ code: 2, err: expect.stringContaining("--force") });
  const printed = await init(path, "--print");
  expect(policy()).toBe("mine");
  expect((await init(path, "--force", "--no-try")).code).toBe(0);
  expect(policy()).toBe(printed.out);
});

test("a folder with no repository or no commit is refused", async () => {
  const folder = scratchFolder();
  expect(await init(folder)).toMatchObject({ code: 2, err: expect.stringContaining("not in a git repository") });
  execFileSync("git", ["init", "-q", folder]);
  expect(await init(folder)).toMatchObject({ code: 2, err: expect.stringContaining("no commit yet") });
});
