import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { parsePolicyFile } from "@veto/core";
import { packageRoot } from "@veto/installation";
import { expect, onTestFinished, test } from "vitest";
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
  const { code, out, err } = await init(repo.path);
  expect({ code, out }).toEqual({ code: 3, out: expect.stringContaining("works") });
  expect(err).not.toContain("The policy works");
  expect(existsSync(join(repo.path, ".veto.yml"))).toBe(true);
});

test("the scripts that pass on the current commit become steps, and the others stay comments", async () => {
  const scripts = { test: "node --test", lint: "exit 0", typecheck: "exit 1" };
  const repo = createRepository({ ...project(""), "package.json": JSON.stringify({ scripts }) });
  expect(await init(repo.path)).toMatchObject({ code: 0, err: expect.stringContaining("The step types fails") });
  const written = readFileSync(join(repo.path, ".veto.yml"));
  expect(Object.keys(parsePolicyFile(written).steps)).toEqual(["lint"]);
  expect(String(written)).toContain('# types: { run: "npm run typecheck" }');
});

test("a test that fails beside others that pass, and a Node that is too old, are both told", async () => {
  const failing = {
    "test/b.test.js": 'require("node:test")("breaks", () => { throw new Error(); });',
    ".nvmrc": "999",
  };
  const passing = { "test/c.test.js": 'for (let n = 0; n < 20; n++) require("node:test")(String(n), () => {});' };
  const repo = createRepository({ ...project(""), ...failing, ...passing });
  const { code, err } = await init(repo.path);
  expect({ code, err }).toEqual({ code: 3, err: expect.stringMatching(/needs node >=999[\s\S]*1 test failed/) });
  expect(readFileSync(join(repo.path, ".veto.yml"), "utf8")).toContain('# toolchain: { node: ">=999" }');
});

test("a registry that is down is named, and the repository is not blamed", async () => {
  const registry = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  onTestFinished(() => registry.close());
  await once(registry, "listening");
  const repo = createRepository({
    "package.json": '{ "scripts": { "test": "mocha" }, "devDependencies": { "mocha": "1" } }',
    ".npmrc": `registry=http://127.0.0.1:${registry.address().port}/\nfetch-retries=0\nnoproxy=127.0.0.1\n`,
  });
  const env = { VETO_DATA: scratchFolder(), VETO_BOOTSTRAP_HOSTS: `127.0.0.1:${registry.address().port}` };
  const { code, out, err } = await veto(["init"], { cwd: repo.path, env });
  expect({ code, out }).toEqual({ code: 3, out: expect.stringMatching(/registry_unreachable[\s\S]*127\.0\.0\.1/) });
  expect(err).toContain("could not reach a registry");
});

test("the built command writes the policy too", () => {
  const { path } = createRepository(project(""));
  execFileSync(process.execPath, [join(packageRoot(), "dist/veto.js"), "init", "--no-try", path], { stdio: "pipe" });
  expect(readFileSync(join(path, ".veto.yml"), "utf8")).toContain("isolated: true");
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
