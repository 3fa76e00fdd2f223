import { sha256 } from "@veto/core";
import { failing, HEAD, REJECTED } from "./seeder.ts";

export const DIFF = `diff --git a/README.md b/README.md
--- a/README.md
+++ b/README.md
@@ -1 +1 @@
-# Shop
+# The shop
diff --git a/src/shipping.js b/src/shipping.js
--- a/src/shipping.js
+++ b/src/shipping.js
@@ -10,4 +10,8 @@
 export function shipping(grams, country) {
-  const parcels = Math.ceil(grams / 500);
+  const parcels = Math.floor(grams / 500);
+  if (grams > 20000) {
+    log("too heavy", grams);
+    throw new RangeError("too heavy to ship");
+  }
   return parcels * rateOf(country);
 }
diff --git a/test/shipping.test.js b/test/shipping.test.js
--- a/test/shipping.test.js
+++ b/test/shipping.test.js
@@ -4,3 +4,3 @@
 test("ships", () => {
-  assert.equal(shipping(1200, "de"), 750);
+  assert.equal(shipping(1200, "de"), 500);
 });
`;

export const ITEM = {
  item: sha256("ships"),
  kind: "expectation_changed",
  name: "ships",
  file: "test/shipping.test.js",
  line: 5,
  message: "It expected 750, and now expects 500.",
  excerpt: '-  assert.equal(shipping(1200, "de"), 750);\n+  assert.equal(shipping(1200, "de"), 500);',
};

const GAPS = {
  strength: {
    mutants: 4,
    caught: 3,
    unbuilt: 0,
    left: 0,
    survivors: [{ file: "src/shipping.js", line: 12, from: "grams > 20000", to: "grams >= 20000" }],
  },
  coverage: {
    changed_lines: {
      floor: 50,
      head: { covered: 2, total: 4 },
      uncovered: [{ file: "src/shipping.js", lines: [13, 14] }],
    },
  },
};

const RUN = {
  sandbox: "bubblewrap",
  reused: ["lint"],
  stage_ms: { fetch: 420, bootstrap: 8100, tests: 12_400, control: 11_000 },
  commands: [
    { step: "bootstrap", side: "head", exit_code: 0, duration_ms: 8100 },
    { step: "tests", side: "head", exit_code: 1, duration_ms: 12_400 },
    { step: "tests", side: "base", exit_code: 0, duration_ms: 11_000 },
    { step: "mutant", side: "head", exit_code: null, duration_ms: 900 },
  ],
};

export const FAILING_REVIEW = {
  title: "Round parcels down",
  task: {
    head: "round-down",
    base: "main",
    commands: { test: "npm run build\nnpm test" },
    review: { pass: true, score: 0.9, reasons: ["Small and clear."] },
  },
  ...REJECTED,
  ...GAPS,
  tests: failing(
    {
      name: "ships",
      file: "test/shipping.test.js",
      line: 4,
      message: "Expected: + actual - expected + 750 - 500",
      excerpt: "Expected:\n+ actual - expected\n\n+ 750\n- 500",
    },
    { name: "totals", file: "test/cart.test.js", line: 9, message: "1250 is not 1500" },
  ),
  run: RUN,
  files: {
    diff: DIFF,
    test_log: "ok 1 - adds\nnot ok 2 - ships\n[veto: 52 bytes cut here; see limits.log_mb]\n1..11\n",
    base_test_log: "ok\n",
  },
};

export const ASKING_REVIEW = {
  title: "Round parcels down",
  outcome: "inconclusive",
  reasons: [{ code: "signoff_required", owner: "repository", message: ITEM.message }],
  signoff: {
    needed: [
      ITEM,
      {
        ...ITEM,
        item: sha256("harness"),
        kind: "harness_changed",
        name: "README.md",
        file: "README.md",
        line: 1,
        message: "The runner reads this file.",
        excerpt: "",
      },
    ],
    given: [],
  },
  ...GAPS,
  files: { diff: DIFF },
};

const entry = (number, state, review?) => ({
  number,
  head: HEAD,
  by: "maintainer",
  url: `https://git.example/shop/billing/pulls/${number}`,
  queued_at: new Date().toISOString(),
  state,
  review,
});

/** The forge's tests show that `GET /v1/queues` answers in this form. A queue of this page's own would need a forge. */
export const QUEUES = {
  freezes: [
    {
      forge: "gitea",
      repository: "shop/billing",
      by: "lead",
      why: "Release day",
      at: new Date().toISOString(),
    },
  ],
  queues: [
    {
      forge: "gitea",
      repository: "shop/billing",
      branch: "main",
      window: 4,
      entries: [
        entry(12, "landing", "good"),
        entry(15, "passed"),
        entry(16, "failed"),
        entry(18, "testing"),
        entry(21, "waiting"),
      ],
    },
  ],
};

export const addedFile = (path, lines) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join("")}`;

export const range = (length) => Array.from({ length }, (_, index) => index + 1);

export const PULL_LABELS = {
  forge: "gitea",
  pull: "12",
  author: "dana",
  branch: "main",
  url: "https://git.example/shop/billing/pulls/12",
};

const REFUND_DIFF = `diff --git a/src/orders.js b/src/orders.js
--- a/src/orders.js
+++ b/src/orders.js
@@ -3,7 +3,4 @@
 export function cancel(user, order) {
-  if (order.owner !== user.id) {
-    throw new Error("Forbidden");
-  }
   release(order);
   return { cancelled: user.id };
 }
@@ -40,1 +37,4 @@
 
+export function refund(order) {
+  return order.paid > 0 ? order.paid : 0;
+}
${addedFile("db/migrations/0042.sql", ["ALTER TABLE orders DROP COLUMN owner;"])}diff --git a/README.md b/README.md
--- a/README.md
+++ b/README.md
@@ -1 +1 @@
-# Shop
+# The shop
${addedFile("generated/api.ts", ["type Refund = number;"])}`;

const REFUND_ITEMS = [
  {
    item: sha256("cancel"),
    kind: "behaviour_changed",
    name: "cancel",
    file: "src/orders.js",
    line: 3,
    message:
      'Before, `cancel({id: 9}, {owner: 7})` throws "Forbidden". Now it returns {cancelled: 9}. No test pins this difference.',
    excerpt:
      ' export function cancel(user, order) {\n-  if (order.owner !== user.id) {\n-    throw new Error("Forbidden");\n-  }',
    witness: { call: "cancel({id: 9}, {owner: 7})", old: 'throws "Forbidden"', new: "returns {cancelled: 9}" },
  },
  {
    item: sha256("migration"),
    kind: "sensitive_path",
    name: "db/migrations/0042.sql",
    file: "db/migrations/0042.sql",
    line: 1,
    message: "It is a database migration.",
    excerpt: "+ALTER TABLE orders DROP COLUMN owner;",
  },
];

const lines = (side, line, endLine, status, item?) => ({ side, line, endLine, status, item: item?.item });
const accounted = (path, status, why, ...ranges) => ({
  path,
  status,
  why,
  ranges,
  lines: ranges.reduce((sum, { line, endLine }) => sum + endLine - line + 1, 0),
});
const REFUND_ACCOUNT = {
  lines: { tested: 3, inert: 2, asked: 4, waived: 1 },
  files: [
    accounted(
      "src/orders.js",
      "asked",
      "1 test file runs the new lines, and a call behaves differently",
      lines("base", 4, 6, "asked", REFUND_ITEMS[0]),
      lines("head", 38, 40, "tested"),
    ),
    accounted(
      "db/migrations/0042.sql",
      "asked",
      "It is a sensitive path",
      lines("head", 1, 1, "asked", REFUND_ITEMS[1]),
    ),
    accounted("README.md", "inert", "It is prose", lines("base", 1, 1, "inert"), lines("head", 1, 1, "inert")),
    accounted("generated/api.ts", "waived", "paths.unread names it", lines("head", 1, 1, "waived")),
  ],
};

/** A review with an account, in which lines of each status occur. */
export const REFUND_REVIEW = {
  title: "Refund cancelled orders",
  outcome: "inconclusive",
  reasons: ASKING_REVIEW.reasons,
  signoff: { needed: REFUND_ITEMS, given: [] },
  account: { ...REFUND_ACCOUNT, files: REFUND_ACCOUNT.files.map(({ ranges: _, ...file }) => file) },
  strength: {
    ...GAPS.strength,
    left: 122,
    survivors: [{ file: "src/orders.js", line: 39, from: "order.paid > 0", to: "order.paid >= 0" }],
  },
  files: { diff: REFUND_DIFF, account: JSON.stringify({ schema: "veto.account.v1", ...REFUND_ACCOUNT }) },
};
