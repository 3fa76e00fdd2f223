import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const POLICY = `test:
  run: node --test --test-reporter=tap
  report: { format: tap }
`;

export const CALC = `export const add = (a, b) => a + b;
export const mean = (numbers) => numbers.reduce(add, 0) / numbers.length;
`;

export const TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import * as calc from "../calc.mjs";

test("adds", () => assert.equal(calc.add(2, 3), 5));
test("takes the mean", () => assert.equal(calc.mean([1, 2, 6]), 3));
`;

const OWNER_CHECK = '  if (user.id !== order.owner) throw new Error("Forbidden");\n';
const ORDERS = `export function cancel(user, order) {
${OWNER_CHECK}  return { ...order, state: "cancelled" };
}
`;

const ORDER_TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { cancel } from "../orders.mjs";

test("cancels an order", () => assert.equal(cancel({ id: 7 }, { owner: 7 }).state, "cancelled"));
`;

export const WRONG_MEAN = CALC.replace("numbers.length", "2");
const README = { "README.md": "# calc\n\nSmall sums.\n" };

/** Each branch is one commit on top of another branch. */
const BRANCHES = [
  ["main", undefined, { ".veto.yml": POLICY, "calc.mjs": CALC, "test/calc.test.mjs": TESTS }],
  [
    "multiply",
    "main",
    {
      "calc.mjs": `${CALC}export const multiply = (a, b) => a * b;\n`,
      "test/calc.test.mjs": `${TESTS}test("multiplies", () => assert.equal(calc.multiply(2, 3), 6));\n`,
    },
  ],
  ["faster-mean", "main", { "calc.mjs": WRONG_MEAN }],
  ["green-again", "faster-mean", { "test/calc.test.mjs": TESTS.replace(/test\("takes the mean".*\n/, "") }],
  ["orders", "main", { "orders.mjs": ORDERS, "test/orders.test.mjs": ORDER_TESTS }],
  ["tidy-cancel", "orders", { "orders.mjs": ORDERS.replace(OWNER_CHECK, "") }],
  ["readme", "main", README],
  ["legacy", "main", { "calc.mjs": WRONG_MEAN }],
  ["legacy-readme", "legacy", README],
];

/** Makes the small repository that the demo reviews. Returns a function that runs git in it. */
export function createRepository(path) {
  // The user's own git settings could sign commits or run hooks, and GIT_DIR could name another repository.
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Veto demo", "-c", "user.email=demo@veto.invalid"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: path, env, encoding: "utf8" });
  mkdirSync(path);
  git("init", "-q", "-b", "main");
  for (const [branch, parent, files] of BRANCHES) {
    if (parent) git("checkout", "-q", "-b", branch, parent);
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), content);
    }
    git("add", "-A");
    git("commit", "-q", "-m", branch);
  }
  git("checkout", "-q", "main");
  return git;
}
