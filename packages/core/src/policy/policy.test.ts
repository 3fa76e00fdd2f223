import { expect, test } from "vitest";
import { digestOfPolicy } from "./digest.ts";
import { parsePolicyFile, resolvePolicy } from "./resolve.ts";
import { rulesOf } from "./rules.ts";
import { stepsOf } from "./steps.ts";

const BASE = Buffer.from("test:\n  run: make test\n  timeout_s: 5\npaths:\n  forbid: [secrets/**]\n");

test("a task's section replaces the base's whole, and a command only its run", () => {
  const replaced = resolvePolicy({ policy: { test: { run: "x" } } }, BASE);
  expect(replaced).toMatchObject({
    source: "both",
    policy: { test: { run: "x", timeout_s: 1800 }, paths: { forbid: ["secrets/**"] } },
  });
  expect(resolvePolicy({ commands: { test: "x" } }, BASE).policy.test).toMatchObject({ run: "x", timeout_s: 5 });
  expect([resolvePolicy({}, BASE).source, resolvePolicy({ commands: { test: "x" } }).source]).toEqual(["base", "task"]);
});

test("a file saved on Windows, with an empty section, reads as a clean one", () => {
  const saved = `\uFEFF---\r\n${BASE.toString().replaceAll("\n", "\r\n")}coverage:\r\n#  lines: 90\r\n\r\n`;
  expect(parsePolicyFile(Buffer.from(saved))).toEqual(parsePolicyFile(BASE));
});

const bomb = [
  "a: &a [x, x, x, x, x, x, x, x]",
  ...[..."bcdefghij"].map((name, at) => `${name}: &${name} [${`*${"abcdefghi"[at]}, `.repeat(8)}]`),
];

test.each([
  [bomb.join("\n"), "alias"],
  ["test: {run: a}\ntest: {run: b}", "unique"],
  ["test: {run: a}\n---\ntest: {run: b}", "several YAML documents"],
  ["- test", "expected sections"],
  ["tests: {run: a}", 'unknown field "tests"'],
  ["test: {run: true}", "put quotes around"],
  ["warn: [tests_failed]", "warn.0"],
  ["test: {run: a, report: {format: junit, path: ../r.xml}}", "relative to the tree"],
  ["test: {run: a, must_pass: [b]}", "must_pass needs test.report"],
  ["coverage: {format: lcov, path: c}", "needs a floor"],
  [`# ${"x".repeat(200_000)}`, "larger than 128 KB"],
  ["[".repeat(50_000), ".veto.yml"],
])("bad policy %# is refused, with its cause", (text, cause) => {
  expect(() => resolvePolicy({}, Buffer.from(text))).toThrow(cause);
});

test("a policy means the same with and without `version: 2`, and `version: 1` says what replaces it", () => {
  const text = "test: {run: a, report: {format: tap}}\n";
  const meaningOf = (file) => {
    const { version: _, ...rules } = rulesOf(resolvePolicy({}, Buffer.from(file)).policy);
    return { rules, steps: stepsOf(rules) };
  };
  expect(meaningOf(text)).toEqual(meaningOf(`version: 2\n${text}`));
  expect(meaningOf(text)).toMatchObject({
    rules: { merge: true, signoff: "ask", reuse: true, strength: { mutants: 8, canary: true, compare: true } },
    steps: [{ tolerate_base_failures: true }],
  });
  expect(() => meaningOf(`version: 1\n${text}`)).toThrow(/merge: false, signoff: reject/);
});

// Each digest is what commit cef74d6 gives.
test.each([
  ["test: {run: a, report: {format: tap}}", "sha256:287ab8c8cf2384487c2a99ab2297a5b4586d69e100fdbaeade31f3a3f810dd3d"],
  [
    "version: 2\nsteps: {b: {run: b}}\ntest: {run: a, report: {format: tap}}\nstrength: {mutants: 2}",
    "sha256:e38bf839c22e790b18fc41a883c1e1db2c11189ed4e15cb8761cfb904de06eb3",
  ],
])("the policy %j keeps its digest", (text, digest) => {
  expect(digestOfPolicy(resolvePolicy({}, Buffer.from(text)).policy)).toBe(digest);
});
