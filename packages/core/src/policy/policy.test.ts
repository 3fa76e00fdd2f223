import { expect, test } from "vitest";
import { parsePolicyFile, resolvePolicy } from "./resolve.ts";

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
