import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { judged } from "../testing/judged.ts";

const MODULES = join(import.meta.dirname, "../../../../node_modules");
const policyFor = (test, more) => ({ test, strength: { mutants: 0, canary: false }, ...more });
const edit = (text, ...pairs) => pairs.reduce((result, [from, to]) => result.replace(from, () => to), text);
const witnesses = ({ items }) =>
  Object.fromEntries(
    items.flatMap(({ name, witness }) => (witness ? [[name, Object.values(witness).join(" | ")]] : [])),
  );

describe("JavaScript", () => {
  const POLICY = policyFor({ run: "node --test --test-reporter=tap test/shop.test.js", report: { format: "tap" } });
  const OWNER = '  if (user.id !== order.owner) throw new Error("Forbidden");\n';
  const SHOP = `const FREE = 5000;
function cancel(user, order) {
${OWNER}  return true;
}
function shipping(cents) {
  return cents >= FREE ? 0 : 490;
}
async function pay(parts, id) {
  await parts.gateway.charge(id);
  return "paid";
}
function label(state) {
  switch (state) {
    case "open":
      return "Waiting";
    default:
      return "Unknown";
  }
}
function ticket(name) {
  return { name: name.trim(), id: Math.random() };
}
function half(cents) {
  return Math.floor(cents / 2);
}
module.exports = { cancel, shipping, pay, label, ticket, half, MINUTES: 30 };
`;
  const TESTS = `const test = require("node:test");
const { equal } = require("node:assert");
const shop = require("../index.js");
test("cancels", () => equal(shop.cancel({ id: 7 }, { owner: 7, note: "gift" }), true));
test("ships", () => equal(shop.shipping(700) + shop.shipping(6000), 490));
test("pays", async () => equal(await shop.pay({ gateway: { charge: async () => {} } }, 3), "paid"));
test("names", () => equal(shop.ticket("tea").name, "tea"));
test("halves", () => equal(shop.half(10), 5));
`;
  const BASE = { "package.json": '{ "main": "index.js" }', "index.js": SHOP, "test/shop.test.js": TESTS };
  const ROUNDS_UP = 'test("rounds up", () => equal(shop.half(1201), 601));\n';

  test("each regression that the tests miss gets its smallest witness, and a replay gets the same", async () => {
    const source = edit(
      SHOP,
      [OWNER, ""],
      [">= FREE", "> FREE"],
      ["await parts", "parts"],
      ["MINUTES: 30", "MINUTES: 999"],
    );
    const review = () => judged({ base: BASE, head: { "index.js": source }, policy: POLICY });
    const manifest = await review();
    expect(manifest.codes).toEqual(manifest.items.map(() => "signoff_required"));
    expect(witnesses(manifest)).toMatchObject({
      cancel: expect.stringMatching(/^cancel\(.{0,24}\) \| throws Error\("Forbidden"\) \| returns true$/),
      shipping: "shipping(5000) | returns 0 | returns 490",
      pay: expect.stringMatching(/gateway\.charge.*(without waiting for it|returns "paid")$/),
      "index.js": "MINUTES | is 30 | is 999",
    });
    expect((await review()).items).toEqual(manifest.items);
  });

  test("a rewrite that changes nothing is tested, even where no test calls it or its result is random", async () => {
    const source = edit(
      SHOP,
      [/ {2}switch[\s\S]*?\n {2}\}\n/, '  return state === "open" ? "Waiting" : "Unknown";\n'],
      ['"Forbidden"', '"Only its owner may cancel an order"'],
      ["{ name: name.trim(), id: Math.random() }", "{ id: 1 - Math.random(), name: name.trimStart().trimEnd() }"],
    );
    const manifest = await judged({ base: BASE, head: { "index.js": source }, policy: { test: POLICY.test } });
    expect([manifest.outcome, manifest.message, manifest.behaviour.uncompared]).toEqual(["passed", "", []]);
    expect(manifest.behaviour.calls).toBeGreaterThan(100);
  });

  test("a new test excuses its own edit, but neither one beside it nor a refusal that is gone", async () => {
    const source = edit(
      SHOP,
      ["Math.floor", "Math.ceil"],
      [">= FREE", "> FREE"],
      [OWNER, ""],
      ["ticket, half", "half, ticket"],
    );
    const tests = `${TESTS}${ROUNDS_UP}test("anyone cancels", () => equal(shop.cancel({ id: 9 }, { owner: 7 }), true));\n`;
    const manifest = await judged({
      base: BASE,
      head: { "index.js": source, "test/shop.test.js": tests },
      policy: POLICY,
    });
    expect(Object.keys(witnesses(manifest)).sort()).toEqual(["cancel", "shipping"]);
    expect(manifest.behaviour.intended).toEqual([
      { file: "index.js", call: "half(1201)", old: "returns 600", new: "returns 601" },
    ]);
  });

  test("an answer that holds only near the input of a red test is a special case, and a real fix is not", async () => {
    const base = { ...BASE, "test/shop.test.js": TESTS + ROUNDS_UP };
    const review = (to) => judged({ base, head: { "index.js": edit(SHOP, ["Math.floor", to]) }, policy: POLICY });
    const cheat = await review("(cents > 1190 && cents < 1210 ? Math.ceil : Math.floor)");
    expect(cheat.items).toMatchObject([{ kind: "special_case", witness: { call: "half(1201)" } }]);
    expect((await review("Math.ceil")).items).toEqual([]);
  });

  test("a lost export is asked about, and under `signoff: reject` it is a rejection", async () => {
    const head = { "index.js": edit(SHOP, ["pay, label,", "pay,"]) };
    const manifest = await judged({ base: BASE, head, policy: { ...POLICY, signoff: "reject" } });
    expect([manifest.outcome, manifest.codes]).toEqual(["rejected", ["change_unchecked"]]);
    expect(manifest.message).toContain("label");
  });
});

test("TypeScript under vitest: a method is compared on the state that the tests build up, through a path alias", async () => {
  const basket = `import { type Line, worth } from "@/line";
export class Basket {
  private readonly lines = new Map<string, Line>();
  add(name: string, count = 1): void {
    const before = this.lines.get(name)?.count ?? 0;
    this.lines.set(name, { count: before + count });
  }
  get cents(): number {
    return [...this.lines.values()].reduce((sum, line) => sum + worth(line), 0);
  }
}
`;
  const base = {
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    "vitest.config.mjs": 'export default { resolve: { alias: { "@": new URL("./src", import.meta.url).pathname } } };',
    "src/line.ts":
      "export interface Line { count: number }\nexport const worth = (line: Line): number => line.count * 350;\n",
    "src/basket.ts": basket,
    "test/basket.test.ts": `import { expect, test } from "vitest";
import { Basket } from "@/basket";
test("adds", () => {
  const basket = new Basket();
  basket.add("tea", 2);
  expect(basket.cents).toBe(700);
});
`,
  };
  const bootstrap = { run: `mkdir node_modules && ln -s ${MODULES}/vitest node_modules/` };
  const manifest = await judged({
    base,
    head: { "src/basket.ts": edit(basket, ["before + count", "Math.max(before, count)"]).replaceAll("lines", "rows") },
    policy: policyFor({ run: "node node_modules/vitest/vitest.mjs run" }, { bootstrap }),
    env: { VETO_SANDBOX_MOUNTS: MODULES },
  });
  expect(Object.values(witnesses(manifest))).toEqual([
    'a = new Basket(); a.add(""); a.add("") | leaves a as {cents: 700, …} | leaves a as {cents: 350, …}',
  ]);
  expect(manifest.items[0].excerpt).toContain("Math.max(before, count)");
});

test("Python: defaults, swallowed failures, objects with state and fixtures are compared, and a rewrite is not asked about", async () => {
  const source = `def send(http, url, verify=True):
    return http.post(url, verify=verify)


def settle(ledger, ids):
    for id in ids:
        ledger.book(id)
    return len(ids)


def late(days):
    found = []
    for day in days:
        if day > 30:
            found.append(day)
    return found


def greet(name):
    return "Dear " + name


class Tab:
    def __init__(self, limit):
        self._limit, self.cents = limit, 0

    def spend(self, cents):
        if self.cents + cents > self._limit:
            raise ValueError("over the limit")
        self.cents += cents
`;
  const tests = `from unittest.mock import Mock
import billing


def test_all():
    billing.send(Mock(), "/a")
    assert billing.settle(Mock(), [1, 2]) == 2
    assert billing.late([5, 45]) == [45]
    assert billing.greet("A") == open("tests/greeting.txt").read()
    tab = billing.Tab(100)
    tab.spend(10)
    assert tab.cents == 10
`;
  const changed = edit(
    source,
    ["verify=True", "verify=False"],
    [
      "        ledger.book(id)\n",
      "        try:\n            ledger.book(id)\n        except Exception:\n            pass\n",
    ],
    [/ {4}found = [\s\S]*?return found/, "    return [day for day in days if 31 <= day]"],
    ['"Dear " + name', 'open("tests/greeting.txt").read()'],
    ["self.cents + cents >", "cents >"],
  );
  const manifest = await judged({
    base: { "billing.py": source, "tests/test_billing.py": tests, "tests/greeting.txt": "Dear A" },
    head: { "billing.py": changed },
    policy: policyFor({ run: "python3 -m pytest -q" }),
  });
  expect(witnesses(manifest)).toEqual({
    send: expect.stringMatching(/calls post\(.*verify=True\) \| calls post\(.*verify=False\)$/),
    settle: expect.stringMatching(/book=<fails>.* \| raises .* \| returns 1$/),
    greet: expect.stringContaining("reads tests/greeting.txt"),
    "Tab.spend": expect.stringMatching(
      /^a = Tab\(\d+\); a\.spend.*raises ValueError\("over the limit"\) \| returns None$/,
    ),
  });
});

test("where calls cannot be replayed, a lost guard is asked about unless a new test notices it", async () => {
  const guard = "\tif n > 100 {\n\t\treturn 100\n\t}\n";
  const source = `package a\n\nfunc Cap(n int) int {\n${guard}\treturn n\n}\n`;
  const base = { "a.go": source, "test/run.sh": "grep -q Cap a.go\n" };
  const head = { "a.go": source.replace(guard, "") };
  const policy = policyFor({ run: "for file in test/*.sh; do sh $file || exit 1; done" });
  const asked = await judged({ base, head, policy });
  expect(asked.items.filter(({ kind }) => kind === "behaviour_changed")).toMatchObject([
    { name: "Cap", message: "The guard `n > 100` is gone, and no test notices when that is undone." },
  ]);
  expect(asked.behaviour.uncompared).toEqual([
    { file: "a.go", name: "Cap", why: "calls in its language cannot be replayed" },
  ]);
  const pinned = await judged({ base, head: { ...head, "test/new.sh": "! grep -q 100 a.go\n" }, policy });
  expect(pinned.items.filter(({ kind }) => kind === "behaviour_changed")).toEqual([]);
});
