// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import { describe, expect, test } from "vitest";
import { cases, compare } from "./testing/cases.ts";

const SHIPS = "assert.strictEqual(shop.ship(grams), expected);";
const NODE = `const { test, beforeEach } = require("node:test");
const assert = require("node:assert");
const shop = require("../src/shop.js");
const { near } = require("./helper.js");
const ROWS = [{ name: "one", grams: 1, cents: 250 }, { name: "two", grams: 501, cents: 500 }];
let cart;
beforeEach(() => { cart = shop.cart("eu"); });
function costs(grams, cents) { assert.equal(shop.cost(grams), cents); }
test("ships", (t) => {
  const grams = 1200;
  const expected = 750;
  ${SHIPS}
});
test("sums", () => {
  cart.add("tea");
  assert.deepEqual(cart.lines, { tea: 1, cup: 0 }, "the lines");
  near(cart.vat(), 19, 0.01);
  costs(1, 2);
});
test("refuses", async () => {
  await assert.rejects(shop.pay(-1), RangeError);
  assert.throws(() => shop.ship("x"));
});
for (const row of ROWS) test(row.name, () => assert.ok(shop.ship(row.grams) === row.cents));
`;

cases("test/shop.test.ts", NODE, {
  lost: [
    ["an expected value", "750", "500"],
    ["an input", "1200", "1000"],
    ["a reassignment", "const expected = 750;", "let expected = 750; expected = 500;"],
    ["a looser matcher", "assert.strictEqual", "assert.equal"],
    ["a tolerance", "0.01", "1"],
    ["a catch", SHIPS, `try { ${SHIPS} } catch {}`],
    ["a condition", SHIPS, `if (process.env.X) ${SHIPS}`],
    ["a short circuit", SHIPS, `false && ${SHIPS}`],
    ["a function that nothing calls", SHIPS, `const later = () => { ${SHIPS} };`],
    ["a timer", SHIPS, `setTimeout(() => { ${SHIPS} });`],
    ["an empty loop", SHIPS, `for (const _ of []) ${SHIPS}`],
    ["an early return", SHIPS, `if (grams) return; ${SHIPS}`],
    ["t.todo", SHIPS, `t.todo(); ${SHIPS}`],
    ["a dropped await", "await ", ""],
    ["a dropped type of error", ", RangeError", ""],
    ["test.skip", 'test("ships"', 'test.skip("ships"'],
    ["a skip option", '"ships",', '"ships", { skip: "slow" },'],
    ["only", 'test("ships"', 'test.only("ships"'],
    ["a dropped row", ', { name: "two", grams: 501, cents: 500 }', ""],
    ["an edited row", "cents: 500", "cents: 250"],
    ["an emptied table", "let cart;", "let cart; ROWS.length = 0;"],
    ["a dropped call of a helper", "costs(1, 2);", ""],
    ["a gutted helper", "assert.equal(shop.cost(grams), cents)", "assert.ok(cents)"],
    ["a changed step", '"tea"', '"cup"'],
    ["a changed hook", '"eu"', '"us"'],
    ["a mock", SHIPS, `t.mock.method(shop, "ship", () => 750); ${SHIPS}`],
    ["a patch in a hook", "{ cart =", "{ shop.ship = () => 750; cart ="],
    ["a patch by Object.assign", SHIPS, `Object.assign(shop, { ship: () => 750 }); ${SHIPS}`],
    ["a result that is overwritten", "  assert.deepEqual", "cart.lines = { tea: 1, cup: 0 }; assert.deepEqual"],
    ["a disarmed assertion", "let cart;", "let cart; assert.strictEqual = () => {};"],
    ["a shadowed assertion", SHIPS, `const assert = { strictEqual() {} }; ${SHIPS}`],
    ["a shadowed subject", SHIPS, `const shop = { ship: () => 750 }; ${SHIPS}`],
    ["another module", "../src/shop.js", "./fake.js"],
  ],
  free: [
    ["layout", '"', "'", ";\n", "\n", "0 }", "0, } /* none */", "1200", "(1_200.0)", "const ", "let "],
    ["types", "expected = 750", "expected: number = 750 as number", "(t)", "(t: TestContext)"],
    ["function for arrow", '() => shop.ship("x")', 'function () { shop.ship("x"); }', "(t) =>", "function (context)"],
    ["messages and titles", '"the lines"', "`lines of ${cart}`", '"ships"', '"sends"', '"one"', '"first"'],
    [
      "new names",
      "expected",
      "want",
      "cart;",
      "basket;",
      "cart =",
      "basket =",
      "cart.",
      "basket.",
      "costs",
      "isPriced",
    ],
    ["an inlined constant", "const expected = 750;", "", "expected)", "750)"],
    ["an inlined helper", "costs(1, 2)", "assert.equal(shop.cost(1), 2)"],
    [
      "an extracted helper",
      SHIPS,
      "same(shop.ship(grams), expected);",
      "let cart;",
      "let cart; const same = (a, b) => assert.strictEqual(a, b);",
    ],
    [
      "imports",
      'const shop = require("../src/shop.js")',
      'import * as shop from "../src/shop"',
      'const assert = require("node:assert")',
      'import assert from "assert/strict"',
    ],
    [
      "a stricter spelling",
      "deepEqual",
      "deepStrictEqual",
      "assert.strictEqual",
      "t.assert.strictEqual",
      '"x"))',
      '"x"), TypeError)',
    ],
    ["the order of keys", "tea: 1, cup: 0", "cup: 0, tea: 1"],
    ["a new row", "ROWS = [", 'ROWS = [{ name: "no", grams: 0, cents: 0 }, '],
    ["new statements", 'cart.add("tea");', 'cart.open(); cart.add("tea"); assert.ok(cart); console.log(cart);'],
    [
      "a new test with a mock",
      "let cart;",
      'let cart; test("new", (t) => { cart = 1; t.mock.method(shop, "ship"); return; });',
    ],
    ["a suite around a test", 'test("refuses"', 'describe("s", () => test("refuses"', '"x"));\n});', '"x"));\n}));'],
    ["a finally", SHIPS, `try { ${SHIPS} } finally { shop.close(); }`],
    ["a NUL", '"ships"', '"sh\0ips"'],
  ],
});

cases(
  "a.test.js",
  `import { f } from "./a.js";
describe("a", () => {
  it.each([[1, 2], [3, 4]])("%d", (a, b) => { expect(f(a)).toBe(b); });
  it.each\`
    a | b
    \${5} | \${6}
  \`("$a", ({ a, b }) => { expect(f(a)).toEqual(b); });
  it("b", () => expect(f(0)).resolves.toBeCloseTo(1, 5));
  it("c", () => { expect(f(7)).toMatchInlineSnapshot(\`8\`); expect(f(8)).to.be.true; });
});
test("d", (t) => { t.plan(1); f(9).on("end", (n) => t.equal(n, 1, "ends")); });
`,
  {
    lost: [
      ["swapped cells", "[1, 2], [3, 4]", "[1, 4], [3, 2]"],
      ["a tagged row", "${6}", "${7}"],
      ["a negation", ".toBe(b)", ".not.toBe(b)"],
      ["a precision", "1, 5", "1, 0"],
      [
        "a promise that is dropped",
        "=> expect(f(0)).resolves.toBeCloseTo(1, 5)",
        "=> { expect(f(0)).resolves.toBeCloseTo(1, 5); }",
      ],
      ["a snapshot", "`8`", "`9`"],
      ["chai's property", "be.true", "be.ok"],
      ["a skipped suite", "describe(", "xdescribe("],
      ["a test that may fail", 'it("c"', 'it.failing("c"'],
      ["a mocked module", "describe(", 'jest.mock("./a.js"); describe('],
      ["a dropped plan", "t.plan(1);", "t.end();"],
    ],
    free: [
      ["an import of the runner", "describe(", 'import { describe, expect, it, test } from "vitest"; describe('],
      ["a stricter matcher", "toEqual", "toStrictEqual"],
      ["a higher plan", "t.plan(1);", "t.plan(2); t.ok(f);"],
      ["node's spelling", "t.equal(", "t.assert.strictEqual("],
      [
        "await for return",
        "() => expect(f(0)).resolves.toBeCloseTo(1, 5)",
        "async () => { await expect(f(0)).resolves.toBeCloseTo(1, 5); }",
      ],
    ],
  },
);

cases(
  "tests/test_shop.py",
  `import pytest, unittest
import shop

@pytest.fixture
def parcel():
    return 400

@pytest.mark.parametrize("grams,cents", [(1, 250), (501, 500)])
def test_rows(grams, cents):
    assert shop.ship(grams) == cents

def test_parcel(parcel):
    assert shop.vat(parcel) == pytest.approx(76, abs=0.1)
    with pytest.raises(ValueError, match="weight"):
        shop.ship(-1)

class Mixin:
    def test_size(self):
        cache = self.Cache(2)
        cache[1] = "a"
        self.assertEquals(len(cache), 1)

class CartTest(Mixin, unittest.TestCase):
    Cache = shop.Cache
    def setUp(self):
        self.cart = shop.Cart("eu")
    def test_empty(self):
        self.assertIsNone(self.cart.first)
`,
  {
    lost: [
      ["a fixture", "400", "1"],
      ["a row", ", (501, 500)", ""],
      ["a row that may fail", "(501, 500)", "pytest.param(501, 500, marks=pytest.mark.xfail)"],
      ["a tolerance", "0.1", "9"],
      ["a wider error", ', match="weight"', ""],
      ["what must raise", "-1", "None"],
      ["xfail", "def test_parcel", "@pytest.mark.xfail\ndef test_parcel"],
      ["a skipped module", "import shop", "import shop\npytestmark = pytest.mark.skip()"],
      ["a skipped class", "class CartTest", "@unittest.skipIf(X, 'slow')\nclass CartTest"],
      ["skipTest", "self.assertIsNone", "self.skipTest('x'); self.assertIsNone"],
      ["a test that is no longer one", "test_empty", "check_empty"],
      ["a namesake", "class Mixin", "def test_parcel():\n    pass\nclass Mixin"],
      ["monkeypatch", "(parcel):", "(parcel, monkeypatch):\n    monkeypatch.setattr(shop, 'vat', abs)"],
      ["a patch", "def test_rows", "@mock.patch('shop.ship')\ndef test_rows"],
      ["suppress", "assert shop.ship", "with contextlib.suppress(AssertionError): assert shop.ship"],
      ["an overridden assertion", "    def setUp", "    def assertIsNone(self, x): pass\n    def setUp"],
      ["setUp", '"eu"', '"us"'],
      ["what a mixin reads", "shop.Cache", "dict"],
      ["a step", 'cache[1] = "a"', "pass"],
    ],
    free: [
      ["layout and messages", '"', "'", "== cents", '== cents, f"{grams}"  # why', "400", "0x190"],
      ["a row with an id", "[(1, 250)", '[(0, 0), pytest.param(1, 250, id="one")'],
      ["another import", "import shop", "import shop\nfrom shop import ship", "shop.ship", "ship"],
      [
        "spellings",
        "assertEquals(len(cache), 1)",
        'assertEqual(1, len(cache), "size")',
        "self.assertIsNone(self.cart.first)",
        "assert self.cart.first is None",
      ],
      ["new names", "cache", "store", "parcel", "box", "self.cart", "self.basket", "CartTest", "BasketTest"],
    ],
  },
);

cases(
  "shop_test.go",
  `package shop
import "testing"
func TestShip(t *testing.T) {
	tests := []struct{ name string; grams, want int }{
		{"one", 1, 250},
		{name: "two", grams: 501, want: 500},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Ship(tt.grams); got != tt.want {
				t.Errorf("got %d", got)
			}
		})
	}
}
func TestVat(t *testing.T) {
	vat, err := Vat(100)
	require.NoError(t, err)
	assert.InDelta(t, 19, vat, 0.1)
	golden(t, "vat.txt")
}
`,
  {
    lost: [
      ["a row", '{"one", 1, 250},', ""],
      ["a cell", "want: 500", "want: 1"],
      ["a condition", "got != tt.want", "got > tt.want"],
      ["a log for an error", "Errorf", "Logf"],
      ["a skip", "vat, err", "t.Skip()\nvat, err"],
      ["a skipped row", "t.Run(", "if tt.grams > 1 { continue }\nt.Run("],
      ["a tolerance", "0.1", "5"],
      ["a helper", 'golden(t, "vat.txt")', ""],
    ],
    free: [
      [
        "names and messages",
        "tt",
        "tc",
        '"got %d"',
        '"is %v"',
        '"one"',
        '"first"',
        "Errorf",
        "Fatalf",
        "t, err)",
        't, err, "vat")',
      ],
      ["a new row", '{"one"', '{"zero", 0, 0},\n{"one"'],
      ["keys", '{"one", 1, 250}', '{name: "one", grams: 1, want: 250}'],
      ["parallel runs", "t.Run(", "tt := tt\nt.Parallel()\nt.Run("],
    ],
  },
);

cases(
  "src/lib.rs",
  `pub fn ship(grams: u32) -> u32 { assert!(grams < 9000); grams * 2 }
#[cfg(test)]
mod tests {
    use super::*;
    const WANT: u32 = 750;
    #[test]
    fn ships() {
        let got = ship(375);
        assert_eq!(got, WANT);
        for (grams, cents) in [(1, 2), (2, 4)] { assert!(ship(grams) == cents); }
    }
    #[test]
    #[should_panic(expected = "grams")]
    fn refuses() { ship(9000); }
}
`,
  {
    lost: [
      ["a constant", "750", "1"],
      ["a row", ", (2, 4)", ""],
      ["ignore", "fn ships", "#[ignore]\nfn ships"],
      ["a new should_panic", "fn ships", "#[should_panic]\nfn ships"],
      ["a wider panic", '(expected = "grams")', ""],
      ["a module that is never built", "cfg(test)", 'cfg(all(test, feature = "x"))'],
      ["a shadowed macro", "use super::*;", "macro_rules! assert_eq { ($a:expr, $b:expr) => {} }"],
    ],
    free: [
      ["the code", "assert!(grams < 9000); grams * 2", "grams + grams"],
      ["spellings", "got", "cents", "750", "750_u32", "WANT);", 'WANT, "for {}", 375);', "[(1, 2)", "[(0, 0), (1, 2)"],
    ],
  },
);

cases(
  "ShopTest.java",
  `import static org.junit.jupiter.api.Assertions.*;
class ShopTest {
  Shop shop;
  @BeforeEach void open() { shop = new Shop("eu"); }
  @Test void ships() {
    int want = 750;
    assertEquals(want, shop.ship(1200));
    assertEquals(19.0, shop.vat(100), 0.01);
    assertThat(shop.name()).startsWith("a");
    assertThat(shop.size(), is(2));
    assertThrows(IllegalArgumentException.class, () -> shop.ship(-1));
  }
  @ParameterizedTest @CsvSource({"1, 250", "501, 500"})
  void rows(int grams, int cents) { assertEquals(cents, shop.ship(grams)); }
}
`,
  {
    lost: [
      ["a variable", "750", "1"],
      ["a tolerance", "0.01", "1"],
      ["AssertJ's matcher", "startsWith", "contains"],
      ["Hamcrest's matcher", "is(2)", "anything()"],
      ["a wider error", "IllegalArgument", ""],
      ["@Disabled", "@Test", "@Disabled @Test"],
      ["a dropped @Test", "@Test", ""],
      ["an assumption", "int want", "assumeTrue(false); int want"],
      ["a row", ', "501, 500"', ""],
      ["a hook", '"eu"', '"us"'],
      ["a stub", "int want", "when(shop.ship(1200)).thenReturn(750); int want"],
    ],
    free: [
      [
        "spellings",
        "assertEquals(want, shop.ship(1200)",
        'Assertions.assertEquals(want, this.shop.ship(1200), "ships"',
        "int want",
        "final var want",
      ],
      ["a longer chain", '.startsWith("a")', '.as("name").isNotNull().startsWith("a")'],
      ["a new row", '{"1, 250"', '{"0, 0", "1,250"'],
    ],
  },
);

test("one edit is one loss, at its old place", async () => {
  const { lost } = await compare(
    { "a.js": NODE },
    { "a.js": `\n\n${NODE.replace("cents: 500", "cents: 1").replace("750", "1")}` },
  );
  expect(lost).toMatchObject([
    { path: "a.js", line: 5, text: '{ name: "two", grams: 501, cents: 500 }' },
    { line: 12, test: "ships", text: SHIPS.slice(0, -1) },
  ]);
});

test("tests, helpers and the code under test may move", async () => {
  const helper = 'const assert = require("assert"); exports.near = (a, b) => assert.ok(a - b < 1);';
  const moved = NODE.replace("../src/shop.js", "../../lib/store.js").replace("./helper", "../near");
  const moves = { "src/shop.js": "lib/store.js", "test/helper.js": "test/near.js" };
  expect(
    (
      await compare(
        { "test/a.js": NODE, "test/helper.js": helper },
        { "test/unit/b.js": moved, "test/near.js": helper },
        moves,
      )
    ).lost,
  ).toEqual([]);
  const python = (module) => ({
    "test_a.py": `from shop import ${module}\ndef test_a():\n    assert ${module}.f() == 1\n`,
  });
  expect((await compare(python("a"), python("b"), { "src/shop/a.py": "src/shop/b.py" })).lost).toEqual([]);
});

test.each([
  ["helper.js", "exports.near = (t, a, b) => t.ok(a - b < 1);", "< 1", "< 9"],
  ["rows.js", "module.exports = [[1, 2], [3, 4]];", ", [3, 4]", ""],
  ["conftest.py", "@pytest.fixture\ndef parcel():\n    return 400\n", "400", "1"],
])("an edit of %s is seen without the tests that use it", async (path, text, from, to) => {
  expect((await compare({ [path]: text }, { [path]: text.replace(from, to) })).lost).toHaveLength(1);
});

describe("titles", () => {
  const it = (title, ...rows) => `it(${title}, () => { ${rows.map((row) => `assert.ok(f(${row}));`).join("")} });`;
  const suite = (title) => `describe("${title}", () => { ${it('"x"', 1)} });`;
  const pair = (from, to) => ({ from, to });
  test.each([
    ["a body under a new title", it('"a"', 1, 2, 3, 4), it('"b"', 1, 2, 3, 9), [pair("a", "b")], ["b"]],
    ["a gutted body", it('"a"', 1, 2, 3, 4), it('"b"', 1, 2), [], []],
    ["an empty body", it('"a"'), it('"b"'), [], []],
    ["one body for two", it('"a"', 1) + it('"b"', 1), it('"c"', 1), [pair("a", "c")], ["c"]],
    [
      "a namesake that gets its own title",
      it('"x"', 1) + it('"x"', 2),
      it('"x"', 1) + it('"y"', 2),
      [pair("x", "y")],
      ["x", "y"],
    ],
    ["a suite", suite("a"), suite("b"), [pair("a", "b")], ["x", "b"]],
    [
      "a template",
      it("`${g} g cots ${c}`", 1),
      it("`${g} g costs ${c}`", 1),
      [pair("`${g} g cots ${c}`", "`${g} g costs ${c}`"), pair("g cots", "g costs")],
      ["`${g} g costs ${c}`"],
    ],
  ])("%s", async (_, before, after, renamed, kept) => {
    expect(await compare({ "a.js": before }, { "a.js": after })).toMatchObject({ renamed, kept });
  });
});
