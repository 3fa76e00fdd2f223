import { parsePolicyFile } from "@veto/core";
import { expect, test } from "vitest";
import { policyText } from "./policy-text.ts";
import { propose } from "./propose.ts";

/** The policy that is written for those files, as it is read back, on a machine with no package manager but npm. */
async function policyFor(files) {
  const paths = new Set(Object.keys(files));
  const read = async (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : (files[path] ?? ""));
  const text = policyText(await propose({ paths, read }, { PATH: "", VETO_TOOLS: "/nowhere" }), paths);
  return { ...parsePolicyFile(Buffer.from(text)), text };
}

const manifest = (scripts = { test: "mocha" }, fields = {}) => ({
  "package.json": { scripts, devDependencies: { mocha: "1" }, ...fields },
});
const MOCHA = "mocha --reporter xunit --reporter-options output=veto-report.xml";

test.each([
  [{ "package-lock.json": "" }, {}, "npm ci --no-audit --no-fund", "package-lock.json"],
  [{}, {}, "npm install --no-package-lock --no-audit --no-fund", "package.json"],
  [
    { "pnpm-lock.yaml": "" },
    { packageManager: "pnpm@9.1.0+sha512.00" },
    "npx --yes pnpm@9.1.0 install --frozen-lockfile",
    "pnpm-lock.yaml",
  ],
  [{ "yarn.lock": "" }, {}, "npx --yes yarn@1 install --frozen-lockfile", "yarn.lock"],
  [{ "yarn.lock": "__metadata:\n" }, {}, expect.stringMatching(/cli-dist@4 yarn install --immutable$/), ".yarn/**"],
  [{ "a/package.json": "{" }, { workspaces: ["*"] }, expect.stringMatching(/^npm install/), "**/package.json"],
])("%j and %j are installed by their own manager", async (files, fields, run, input) => {
  const { bootstrap } = await policyFor({ ...manifest(undefined, fields), ...files });
  expect(bootstrap).toMatchObject({ run, network: true, inputs: expect.arrayContaining([input]) });
});

test("an install that may read the source gets no inputs, and nothing to install gets no bootstrap", async () => {
  const inputsFor = async (files) => (await policyFor(files)).bootstrap.inputs;
  expect(await inputsFor(manifest({ test: "mocha", prepare: "tsc" }))).toBeUndefined();
  expect(await inputsFor(manifest(undefined, { dependencies: { a: "file:vendor/a" } }))).toBeUndefined();
  expect(
    await inputsFor({
      ...manifest(undefined, { workspaces: ["*"] }),
      "a/package.json": { scripts: { postinstall: "x" } },
    }),
  ).toBeUndefined();
  expect(await inputsFor(manifest({ test: "mocha", prepare: "husky" }))).toContain("package.json");
  expect((await policyFor(manifest(undefined, { devDependencies: {} }))).bootstrap).toBeUndefined();
});

test.each([
  [{ test: "nyc --reporter=lcov mocha -R spec --bail test/" }, [`nyc --reporter=lcov ${MOCHA} test/`]],
  [
    {
      pretest: "npm run lint && tsc",
      lint: "eslint .",
      test: "npm run unit -- -g 'a && b'",
      unit: "mocha",
      posttest: "npm audit",
    },
    ["tsc", `${MOCHA} -g 'a && b'`],
  ],
  [
    { test: "run-s test:*", "test:a": "mocha a", "test:b": "mocha b" },
    [`${MOCHA.replace("t.xml", "t-1.xml")} a`, `${MOCHA.replace("t.xml", "t-2.xml")} b`],
  ],
  [
    { test: "vitest run --coverage" },
    ["vitest run --run --reporter=default --reporter=junit --outputFile.junit=veto-report.xml --coverage"],
  ],
  [
    { test: "node --import tsx --test --test-reporter=dot a.ts" },
    [expect.stringMatching(/^node --import tsx --test --test-reporter=spec .*\.tap a\.ts$/)],
  ],
  [{ test: "tape 'test/**/*.js' | tap-spec" }, ["tape 'test/**/*.js'"]],
  [{ test: "echo Error: no test specified" }, [MOCHA]],
])("%j calls the runner with its report on", async (scripts, commands) => {
  const { test } = await policyFor(manifest(scripts));
  expect(test.run.split(" &&\n").slice(1)).toEqual(commands);
  expect(test.report).toBeDefined();
});

test("a runner that cannot report is judged by its exit code, and the file says why", async () => {
  const [jest, other] = [
    await policyFor(manifest({ test: "jest" })),
    await policyFor(manifest({ test: "make check" })),
  ];
  expect([jest.test.report, other.test.report]).toEqual([undefined, undefined]);
  expect(jest.text).toContain("add jest-junit");
  expect(other.test.run).toMatch(/make check$/);
});

test("scripts that call each other for ever, or hold YAML, still give a policy and add nothing to it", async () => {
  expect((await policyFor(manifest({ test: "npm test" }))).test.run).toBe("npm test");
  expect((await policyFor(manifest({ test: "mocha && echo '\nwarn: [tests_removed]'" }))).warn).toBeUndefined();
});

test("a Python project is installed from its requirements or from itself", async () => {
  const tests = { "tests/test_a.py": "" };
  expect(await policyFor({ ...tests, "requirements-dev.txt": "attrs" })).toMatchObject({
    bootstrap: { run: expect.stringMatching(/pytest -r requirements-dev.txt$/), inputs: expect.any(Array) },
    test: { run: expect.stringMatching(/^.venv\/bin\/python -m pytest/), files: ["**/tests/**", "**/test_*.py"] },
  });
  const pyproject = "[project]\n[project.optional-dependencies]\ntest = []\n[dependency-groups]\ndev = []\n";
  const { bootstrap } = await policyFor({ ...tests, "pyproject.toml": pyproject });
  expect(bootstrap.run).toMatch(/-e '.\[test\]' --group dev$/);
  expect(bootstrap.inputs).toBeUndefined();
});

test.each([
  [{ "README.md": "" }, /neither a package.json/],
  [{ "package.json": "{}" }, /no test script/],
  [{ "package.json": "{" }, /package.json is not JSON/],
])("%j is refused with its cause", async (files, message) => {
  await expect(policyFor(files)).rejects.toThrow(message);
});
