import { execSync } from "node:child_process";
import { parsePolicyFile, resolvePolicy, stepsOf } from "@veto/core";
import { expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { findGenerated } from "./generated.ts";
import { policyText } from "./policy-text.ts";
import { openProject } from "./project.ts";
import { propose } from "./propose.ts";

/** The policy that is written for those files, as it is read back, on a machine with no pytest. */
async function policyFor(files) {
  const texts = Object.entries(files).map(([path, text]) => [
    path,
    typeof text === "object" ? JSON.stringify(text) : text,
  ]);
  const project = await openProject(createRepository(Object.fromEntries(texts)).path, process.env);
  const text = policyText({
    ...(await propose(project, { PATH: "", VETO_TOOLS: "/nowhere" })),
    generated: await findGenerated(project),
  });
  const sections = parsePolicyFile(Buffer.from(text));
  stepsOf(resolvePolicy({ policy: sections }).policy);
  return { ...sections, text };
}

const manifest = (scripts = { test: "mocha" }, fields = {}) => ({
  "package.json": { scripts, devDependencies: { mocha: "1" }, ...fields },
});
const MOCHA = "--reporter xunit --reporter-options output=veto-report.xml";
const withoutPath = (run) => run.replaceAll(/export PATH=\S+ && /g, "");
const runsOf = ({ steps = {} }) =>
  Object.fromEntries(Object.entries(steps).map(([name, { run }]) => [name, withoutPath(run)]));

test.each([
  [{ "package-lock.json": "" }, {}, "npm ci", "package-lock.json"],
  [{}, {}, "npm install --no-package-lock", "package.json"],
  [{ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, {}, '"pnpm@8"', "pnpm-lock.yaml"],
  [{ "pnpm-lock.yaml": "" }, { packageManager: "pnpm@9.1.0+sha512.00" }, '"pnpm@$(node', "pnpm-lock.yaml"],
  [{ "bun.lock": "{}" }, {}, "bun install --frozen-lockfile", "bunfig.toml"],
  [{ "bun.lock": "{}", "package-lock.json": "" }, {}, "npm ci", "package-lock.json"],
  [{ "yarn.lock": "# v1" }, {}, "yarn install --frozen-lockfile", "yarn.lock"],
  [{ "yarn.lock": "__metadata:\n" }, {}, "yarn install --immutable", ".yarn/**"],
  [
    { "a/package.json": { bin: "./cli.js" }, "a/test/bad/package.json": "{" },
    { workspaces: ["*"] },
    "npm install",
    "a/cli.js",
  ],
])("%j and %j are installed by their own manager", async (files, fields, run, input) => {
  const { bootstrap } = await policyFor({ ...manifest(undefined, fields), ...files });
  expect(bootstrap).toMatchObject({ run: expect.stringContaining(run), inputs: expect.arrayContaining([input]) });
});

test("vitest is kept out of the node_modules that a Plug'n'Play project does not expect", async () => {
  const runWith = async (settings) =>
    (await policyFor({ ...manifest({ test: "vitest" }), "yarn.lock": "__metadata:\n", ".yarnrc.yml": settings })).test
      .run;
  expect(await runWith("")).toMatch(/yarn run test .* --exclude='\*\*\/node_modules\/\*\*'$/);
  expect(await runWith("nodeLinker: node-modules")).not.toContain("--exclude");
});

test("an install that may read the source gets no inputs, and nothing to install gets no bootstrap", async () => {
  const inputsFor = async (files) => (await policyFor(files)).bootstrap.inputs;
  const workspace = { "a/package.json": { scripts: { postinstall: "x" } } };
  expect(await inputsFor(manifest({ test: "mocha", prepare: "tsc" }))).toBeUndefined();
  expect(await inputsFor(manifest(undefined, { dependencies: { a: "file:vendor/a" } }))).toBeUndefined();
  expect(await inputsFor({ ...manifest(undefined, { workspaces: ["*"] }), ...workspace })).toBeUndefined();
  expect(await inputsFor(manifest({ test: "mocha", prepare: "husky" }))).toContain("package.json");
  expect((await policyFor(manifest(undefined, { devDependencies: {} }))).bootstrap).toBeUndefined();
});

test.each([
  [{ test: "mocha" }, `npm test -- ${MOCHA}`, `npm test -- ${MOCHA} {files}`],
  [
    { test: "npm run unit -- -g 'a && b'", unit: "mocha -r test/setup.js --recursive test/" },
    `npm run unit -- -g 'a && b' ${MOCHA}`,
    `mocha -r test/setup.js --recursive -g 'a && b' ${MOCHA} {files}`,
  ],
  [
    { test: "nyc --check-coverage mocha -R spec --bail test/" },
    `nyc --check-coverage mocha ${MOCHA} test/`,
    `nyc --check-coverage=false mocha ${MOCHA} {files}`,
  ],
  [{ test: "tape 'test/**/*.js' | tap-spec" }, "tape 'test/**/*.js'", "tape {files}"],
  [{ test: "export TZ=UTC && mocha" }, `export TZ=UTC && mocha ${MOCHA}`, `export TZ=UTC && mocha ${MOCHA} {files}`],
  [{ test: "echo Error: no test specified" }, `mocha ${MOCHA}`, `mocha ${MOCHA} {files}`],
  [
    { test: "node --import tsx --test a.ts" },
    expect.stringMatching(/^NODE_OPTIONS=".*veto-report.tap" npm test$/),
    expect.stringMatching(/^node --import tsx --test --test-reporter=.*\.tap \{files\}$/),
  ],
  [
    { test: "ava" },
    expect.stringContaining("(npm test -- --tap --no-fail-fast)"),
    expect.stringContaining("(npm test -- --tap --no-fail-fast {files})"),
  ],
])("%j runs through its script wherever that can give a report", async (scripts, run, select) => {
  const { test } = await policyFor(manifest(scripts));
  expect([withoutPath(test.run), test.select && withoutPath(test.select)]).toEqual([run, select]);
  expect(test.report).toBeDefined();
});

test.each([
  ["node --test", {}, true],
  ["node --test --experimental-test-isolation=none", {}, undefined],
  ["node test.js", { "test.js": 'require("node:test")' }, undefined],
  ["jest", {}, true],
  ["jest", { "jest.config.js": 'module.exports = { runner: "jest-light-runner" }' }, undefined],
  ["vitest", { "vitest.config.ts": "export default { test: { isolate: true } }" }, true],
  ["vitest", { "vitest.config.ts": "export default { test: { isolate: false } }" }, undefined],
  [
    "vitest",
    { "vite.config.js": "export default { test: { poolOptions: { forks: { singleFork: true } } } }" },
    undefined,
  ],
  ["vitest --no-isolate", {}, undefined],
  ["mocha --parallel", {}, undefined],
  ["tape test/*.js", {}, undefined],
])("%s with %j has isolated: %s", async (script, files, isolated) => {
  expect((await policyFor({ ...manifest({ test: script }), ...files })).test.isolated).toBe(isolated);
});

test("what a tool writes is offered for paths.unread, and waived only once a person agrees", async () => {
  const header = "\ufeff// Code generated by a tool. DO NOT EDIT.\r\n";
  const policy = await policyFor({
    ...manifest(),
    ...{ "api/[v1]/a.js": header, "api/[v1]/deep/b.js": header, "api/own.js": `${"\n".repeat(9)}${header}` },
    ...{ "src/schema.js": "/* @generated */", "src/a.js": 'const mark = "@generated";', "src/b.min.js": "" },
    ...{ "Cargo.lock": "# @generated", "migrations/1.js": header },
    ...{ ".gitattributes": "src/marked.js linguist-generated", "src/marked.js": header },
  });
  expect(policy.paths).toBeUndefined();
  const agreed = parsePolicyFile(Buffer.from(policy.text.replace(/^# (?=paths:| {2}unread:)/gm, "")));
  expect(agreed.paths.unread).toEqual(["**/*.min.{js,css}", "api/\\[v1\\]", "src/schema.js"]);
});

test("what the test script does besides testing becomes steps", async () => {
  const policy = await policyFor({
    ...manifest({
      pretest: "npm run lint && tsc && node scripts/seed.js",
      lint: "eslint . && ./spelling.sh",
      test: "mocha",
      posttest: "tsc -p types && ./smoke.sh && npm audit",
    }),
    "types/tsconfig.json": '{ "compilerOptions": { "noEmit": true } }',
  });
  expect(runsOf(policy)).toEqual({
    build: "(tsc) &&\n(node scripts/seed.js)",
    lint: "npm run lint",
    types: "tsc -p types",
    checks: "./smoke.sh",
  });
  expect(policy.test).toMatchObject({ run: `npm test --ignore-scripts -- ${MOCHA}`, needs: ["build"] });
  expect([policy.steps.lint.needs, policy.steps.types.needs]).toEqual([undefined, ["build"]]);
  expect(policy.text).toContain("Left out of the test script: npm audit");
});

test("tests that load what is not committed need the build", async () => {
  const loading = (path) => ({
    ...manifest({ test: "mocha", build: "tsc" }, { main: "dist/index.js" }),
    "src/index.ts": "",
    "test/a.js": `require("${path}");`,
  });
  expect((await policyFor(loading(".."))).test.needs).toEqual(["build"]);
  expect((await policyFor(loading("../dist/index.js"))).test.needs).toEqual(["build"]);
  expect((await policyFor(loading("../src/index.ts"))).test.needs).toBeUndefined();
});

test("chained suites share a step if they differ only in their files, and otherwise get one each", async () => {
  const alike = await policyFor(manifest({ test: "run-s test:*", "test:a": "mocha a", "test:b": "mocha b" }));
  expect(alike.test.run).toMatch(/test:a .*report-1\.xml\) \|\| status=1\n.*test:b .*report-2\.xml/);
  expect(alike.test.report.path).toBe("veto-report-*.xml");
  const unlike = await policyFor(manifest({ test: "mocha && npm run canary", canary: "tape e2e/*.js" }));
  expect(unlike.steps["test-canary"]).toMatchObject({ run: "npm run canary", report: { format: "tap" } });
});

test.each([
  "npm test --workspaces",
  "pnpm -r test",
  "turbo run test",
  "yarn workspaces foreach -A run test",
  undefined,
])("%s runs every workspace, those to come too", async (script) => {
  const { test, steps } = await policyFor({
    ...manifest({ test: script }, { workspaces: ["packages/*"] }),
    "packages/a/package.json": { scripts: { test: "mocha" } },
    "packages/b/package.json": { scripts: { test: "mocha spec" } },
  });
  expect(test.run).toContain("for folder in packages/*; do");
  expect(test.run).toContain("case $folder in packages/b) continue");
  expect(test).toMatchObject({ report: { path: "packages/*/veto-report.xml" }, files: ["test/**", "!packages/b"] });
  expect(steps).toMatchObject({
    "test-b": { dir: "packages/b", run: `npm test -- ${MOCHA}`, report: { path: "veto-report.xml" } },
  });
});

test("each workspace's build is a step, after those that it uses, unless a tool plans the build", async () => {
  const withBuild = (build) =>
    policyFor({
      ...manifest({ pretest: "pnpm run build", build, test: "pnpm -r test" }, { packageManager: "pnpm@10.1.0" }),
      "pnpm-workspace.yaml": "packages: [libs/*]",
      "libs/app/package.json": { scripts: { build: "tsc", test: "jest" }, dependencies: { core: "workspace:*" } },
      "libs/core/package.json": { name: "core", scripts: { build: "tsc", test: "jest" } },
    });
  const { steps, test } = await withBuild("pnpm -r run build");
  expect(Object.entries(steps).map(([name, { dir, needs }]) => [name, dir, needs])).toEqual([
    ["build-core", "libs/core", undefined],
    ["build-app", "libs/app", ["build-core"]],
    ["build", undefined, ["build-app"]],
  ]);
  expect(steps["build-app"].run).toMatch(/^export PATH="\$PWD\/\.\.\/\.\.\/node_modules.*\npnpm run build /);
  expect(test).toMatchObject({ needs: ["build"], isolated: true });
  expect(Object.keys((await withBuild("turbo run build")).steps)).toEqual(["build"]);
});

test("projects in subfolders get steps that run there, and samples and fixtures get none", async () => {
  const under = (folder, files) => Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]);
  const { bootstrap, steps, test } = await policyFor(
    Object.fromEntries([
      ...under("my [web]", { ...manifest(), "test/a.js": "", "test/fixtures/a/package.json": "{" }),
      ...under("services/api", { "tests/test_a.py": "", "requirements.txt": "attrs" }),
      ...under("tools/api", { "go.mod": "", "inner/go.mod": "" }),
      ...under("scripts", { "tests/test_a.py": "" }),
      ...under("examples/one", { ...manifest(), "Cargo.toml": "" }),
      ["package.json", { scripts: { format: "prettier ." } }],
    ]),
  );
  expect(test).toMatchObject({
    dir: "my [web]",
    files: ["my \\[web\\]/**/test/**"],
    report: { path: "veto-report.xml" },
  });
  expect(Object.entries(steps).map(([name, { dir }]) => `${name} ${dir}`)).toEqual([
    ...["scripts-test scripts", "api-test services/api"],
    ...["api-2-build tools/api", "api-2-lint tools/api", "api-2-test tools/api"],
  ]);
  expect(bootstrap.inputs).toEqual(expect.arrayContaining(["my \\[web\\]/package.json", "tools/api/**/go.mod"]));
  expect(bootstrap.run).toContain("(cd ./services/api || exit\n");
});

test.each([
  [{ "tests/test_a.py": "", "shop/tests/test_b.py": "" }, undefined],
  [{ "shop/__init__.py": "", "shop/tests/test_b.py": "" }, undefined],
  [{ "pyproject.toml": "", "shop/tests/test_b.py": "" }, undefined],
  [{ "pyproject.toml": "", "shop/setup.py": "", "shop/a/tests/test_b.py": "" }, "shop"],
  [{ "pyproject.toml": "[tool.uv.workspace]", "shop/pyproject.toml": "", "shop/tests/test_b.py": "" }, undefined],
])("the Python project of %j is in %s", async (files, dir) => {
  const { test, steps } = await policyFor(files);
  expect([test.dir, steps]).toEqual([dir, undefined]);
});

test.each([
  ["uv.lock", "", "uv sync --frozen --no-install-project --group test", true],
  ["uv.lock", "[project.scripts]", "uv sync --frozen --group test", false],
  ["poetry.lock", "", "poetry install --no-interaction --no-root --with test", true],
])("%s with %j is installed by %s", async (lockfile, more, command, hasInputs) => {
  const pyproject = `[project]\n[dependency-groups]\ntest = ["pytest"]\n${more}`;
  const { bootstrap } = await policyFor({
    "test_a.py": "",
    "pyproject.toml": pyproject,
    [lockfile]: 'name = "pytest"',
  });
  expect([bootstrap.run.split("\n").at(-1), bootstrap.inputs?.includes(lockfile) ?? false]).toEqual([
    command,
    hasInputs,
  ]);
});

test("the versions that a repository names are offered as its toolchain", async () => {
  const { text, toolchain } = await policyFor({
    ...manifest(undefined, { engines: { node: ">=18" } }),
    ...{ ".nvmrc": "\ufeffv22.3.0\r\n", "api/tests/test_a.py": "", "api/.python-version": "3.12.1" },
  });
  expect([toolchain, text]).toEqual([
    undefined,
    expect.stringContaining('# toolchain: { node: ">=22", python: ">=3.12" }'),
  ]);
});

test("files holds what the script names, and not the source beside it", async () => {
  const files = { "checks/a.js": "", "src/a.js": "", "src/a.spec.js": "" };
  const { test } = await policyFor({ ...manifest({ test: "mocha checks src" }), ...files });
  expect(test.files).toEqual(["**/*.spec.*", "checks"]);
});

test("a runner that init does not know is judged by its exit code, and the file says why", async () => {
  const policy = await policyFor(manifest({ test: "eslint jest && make check" }));
  expect([runsOf(policy), withoutPath(policy.test.run)]).toEqual([{ lint: "eslint jest" }, "make check"]);
  expect(policy.text).toContain("only the exit code");
  expect((await policyFor(manifest({ test: "if true; then mocha; fi" }))).test.run).toBe("npm test");
});

test("a script that holds YAML adds nothing to the policy", async () => {
  const script = "mocha && npm audit '\nwarn: [tests_removed]' && ./x '\nwarn: [tests_removed]'";
  expect((await policyFor(manifest({ test: script }))).warn).toBeUndefined();
});

test("a Python project is installed from its requirements or from itself", async () => {
  const tests = { "tests/test_a.py": "" };
  expect(await policyFor({ ...tests, "requirements-dev.txt": "attrs" })).toMatchObject({
    bootstrap: { run: expect.stringMatching(/pytest -r requirements-dev.txt$/), inputs: expect.any(Array) },
    test: {
      run: expect.stringContaining(".venv/bin/python -m pytest"),
      files: expect.arrayContaining(["**/tests/**"]),
    },
  });
  const pyproject = "[project]\n[project.optional-dependencies]\ntest = []\n[dependency-groups]\ndev = []\n";
  const { bootstrap } = await policyFor({ ...tests, "pyproject.toml": pyproject });
  expect(bootstrap.run).toMatch(/--group dev -e '.\[test\]'$/);
  expect(bootstrap.inputs).toBeUndefined();
});

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["a byte order mark", (text) => `\ufeff${text}`],
])("settings that were saved with %s are read like any others", async (_how, saved) => {
  const tests = { "tests/test_a.py": "" };
  const python = await policyFor({ ...tests, "setup.cfg": saved("[flake8]\n[tool:pytest]\naddopts = --cov\n") });
  expect(python.bootstrap.run).toContain("pytest-cov");
  expect(python.text).toContain("bin/flake8");
  expect((await policyFor({ ...tests, "requirements.txt": saved("-e .\n") })).bootstrap.inputs).toBeUndefined();
  expect((await policyFor({ "Cargo.toml": saved('[[test]]\nname = "a"\n') })).test.select).toBeUndefined();
  const workspaces = { "pnpm-workspace.yaml": saved("packages:\n  - libs/*\n"), "libs/a/package.json": {} };
  expect((await policyFor({ ...manifest(), ...workspaces })).bootstrap.inputs).toContain("**/package.json");
});

test("Maven downloads from the POMs alone, unless a plugin may need the sources", async () => {
  const inputsWith = async (plugin) =>
    (await policyFor({ "pom.xml": `<artifactId>${plugin}</artifactId>` })).bootstrap.inputs;
  expect(await inputsWith("maven-compiler-plugin")).toContain("**/pom.xml");
  expect(await inputsWith("maven-checkstyle-plugin")).toBeUndefined();
});

test.each([
  [{ "Cargo.toml": "", Makefile: "cargo clippy" }, "cargo clippy"],
  [{ "build.gradle": "plugins { id 'checkstyle' }" }, "check -x test"],
  [{ "test_a.py": "", "ruff.toml": "" }, "ruff check ."],
])("the linter of %j is offered, and is no step before it is tried", async (files, command) => {
  const { steps, text } = await policyFor(files);
  expect(steps?.lint).toBeUndefined();
  expect(text.split("\n").find((line) => /# +lint:/.test(line))).toContain(command);
});

test.each([
  ["go.mod", "go", "a_test.go b/b_test.go b/testdata/c/d.txt", /-vet=off \. \.\/b$/],
  ["Cargo.toml", "cargo", "tests/a.rs b/tests/c.rs", /--no-fail-fast --test a --test c$/],
  ["Cargo.toml", "cargo", "tests/a.rs src/tests/b.rs", /--no-fail-fast$/],
  ["pom.xml", "mvn", "a/src/test/java/b/CTest.java src/test/kotlin/DTest.kt", /-Dtest=b\/CTest,DTest$/],
  ["build.gradle", "gradle", "a/src/test/java/b/CTest.java", /test --tests b\.CTest$/],
])("with %s, select hands %s what holds %s", async (mark, program, files, expected) => {
  const { select } = (await policyFor({ [mark]: "" })).test;
  const folder = scratchFolder();
  writeFiles(folder, { [program]: { script: '#!/bin/sh\necho "$@"' } });
  const env = { PATH: `${folder}:${process.env.PATH}` };
  expect(String(execSync(select.replace("{files}", files), { env })).trim()).toMatch(expected);
});

test("a second language gets steps of its own", async () => {
  const { steps, bootstrap } = await policyFor({ ...manifest(), "pom.xml": "" });
  expect(steps["maven-test"]).toMatchObject({ needs: ["maven-build"], report: { format: "junit" } });
  expect(bootstrap.run).toMatch(/npm install[\s\S]*mvn/);
});

test.each([
  [{ "README.md": "" }, /has no package.json/],
  [{ "package.json": "{}" }, /no test script/],
  [{ "package.json": "{" }, /package.json is not JSON/],
  [{ ...manifest(), "pnpm-workspace.yaml": "packages: [a" }, /^pnpm-workspace.yaml: /],
  [{ ...manifest(), "pnpm-workspace.yaml": "packages: libs/*" }, /^pnpm-workspace.yaml: packages: /],
  [manifest({ test: "npm test" }), /calls itself/],
])("%j is refused with its cause", async (files, message) => {
  await expect(policyFor(files)).rejects.toThrow(message);
});

test.each([
  ["vitest --coverage", "{}", true],
  ["vitest", "{ coverage: { enabled: true } }", true],
  ["vitest", "{ coverage: { provider: 'v8' } }", false],
  ["vitest --coverage", "{ coverage: { thresholds: { lines: 90 } } }", false],
  ["vitest --coverage --coverage.thresholds.lines=90", "{}", false],
  ["vitest --coverage", "{ coverage: shared }", false],
  ["vitest --coverage", "{ ...shared }", false],
])("%s with the settings %s has its coverage turned off: %s", async (script, settings, isOff) => {
  const files = { ...manifest({ test: script }), "vitest.config.js": `export default { test: ${settings} };` };
  const { run, select } = (await policyFor(files)).test;
  expect(run.includes("--coverage.enabled=false")).toBe(isOff);
  expect(select.match(/--coverage(\.enabled\S*)?(?= )/g)).toEqual(["--coverage.enabled=false"]);
  if (isOff) expect(run).not.toMatch(/--coverage( |$)/);
});

test("a script that Bun runs is followed, and Bun's own runner is no script", async () => {
  const policyWith = (scripts) => policyFor({ ...manifest(scripts), "bun.lock": "{}" });
  expect((await policyWith({ test: "bun run unit", unit: "vitest" })).test.run).toMatch(/\nbun run .*--reporter=junit/);
  expect((await policyWith({ test: "bun test" })).test.report).toBeUndefined();
});
