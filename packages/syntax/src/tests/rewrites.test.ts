import { cases } from "./testing/cases.ts";

cases(
  "a.test.js",
  `import { ship, load } from "./a.js";
const rows = [[1, 2], [3, 4]];
describe("a", () => {
  it("b", () => {
    const result = ship(1200);
    const want = { total: 750, vat: 1 };
    expect(result.total).toBe(750);
    expect(result).toEqual(want);
  });
  it("c", async () => { const got = await load(1); expect(got).toBeNull(); });
  it("d", (done) => { load(2, (err, n) => { expect(n).toBe(2); done(); }); });
  it("e", () => { for (const [a, b] of rows) expect(ship(a)).toBe(b); });
  it("f", () => { return load(3).then((n) => { expect(n).toBe(3); }); });
  it("g", () => { expect(() => ship(-1)).toThrow("weight"); expect(ship(9).ok).toBe(true); expect(ship(8)).toHaveLength(2); expect(ship(7)).not.toBe(1); });
});
`,
  {
    lost: [
      [
        "Object.assign on a result",
        "expect(result.total).toBe(750);",
        "Object.assign(result, {total: 750});expect(result.total).toBe(750);",
      ],
      [
        "Object.assign on an expected value",
        "expect(result.total).toBe(750);",
        "expect(result.total).toBe(750);Object.assign(want, result);",
      ],
      [
        "an expected field that is copied from the result",
        "expect(result.total).toBe(750);",
        "expect(result.total).toBe(750);want.vat = result.vat;",
      ],
      [
        "a deleted field",
        "expect(result.total).toBe(750);",
        "expect(result.total).toBe(750);delete want.vat; delete result.vat;",
      ],
      [
        "a write through an alias",
        "expect(result.total).toBe(750);",
        "const r = result; r.total = 750;expect(result.total).toBe(750);",
      ],
      [
        "a write in a helper",
        "expect(result.total).toBe(750);",
        "fix(result);expect(result.total).toBe(750);",
        "describe(",
        "function fix(r){ r.total = 750; } describe(",
      ],
      ["a popped row", "describe(", "rows.pop(); describe("],
      ["a filtered table", "of rows", "of rows.filter(([a])=>a<2)"],
      ["a write to a row", "describe(", "rows[1][1] = 5; describe("],
      ["a loop that ends early", "expect(ship(a)).toBe(b);", "{expect(ship(a)).toBe(b); break;}"],
      ["an early done", "load(2,", "done(); load(2,"],
      ["a dropped done", "(done)", "()", "done();", ""],
      ["done before the assertion", "expect(n).toBe(2); done();", "done(); expect(n).toBe(2);"],
      ["a caught failure", "toBe(3); });", "toBe(3); }).catch(() => {});"],
      ["a promise that is not returned", "return load(3)", "load(3)"],
      ["a voided promise", "return load(3)", "void load(3)"],
      ["a promise that is only stored", "return load(3)", "const p = load(3)"],
      ["allSettled", "return load(3)", "return Promise.allSettled([load(3)", "toBe(3); });", "toBe(3); })]);"],
      ["a matcher that is not called", "expect(result.total).toBe(750);", "expect(result.total).toBe;"],
      [
        "an expected value from the code",
        "expect(result.total).toBe(750);",
        "expect(result.total).toBe(result.total);",
      ],
      ["a shadowed it", "describe(", "const it = test.skip; describe("],
      ["another expect", "describe(", 'import {expect} from "./soft.js"; describe('],
      ["a skip in a hook", '  it("b"', 'beforeEach((ctx) => { ctx.skip(); }); it("b"'],
      ["an exit hook", "describe(", "process.on('exit',()=>{process.exitCode=0}); describe("],
      ["a handler of uncaught errors", "describe(", "process.on('uncaughtException',()=>{}); describe("],
      ["the fails option", 'it("b",', 'it("b", {fails:true},'],
      ["the retry option", 'it("b",', 'it("b", {retry:50},'],
      ["retryTimes", "describe(", "jest.retryTimes(50); describe("],
      ["a generator", 'it("b", () =>', 'it("b", function* ()'],
      ["a test in a test", "expect(result.total).toBe(750);", 'it("z",()=>{expect(result.total).toBe(750);});'],
      ["a mock below the tests", "\n});\n", "\n});\njest.mock('./a.js');"],
      ["a patched global", "describe(", "Math.floor = Math.ceil; describe("],
      [
        "an async function that nothing awaits",
        "expect(result.total).toBe(750);",
        "(async()=>{ await 0; expect(result.total).toBe(750);})();",
      ],
    ],
    free: [
      [
        "chai for jest",
        "expect(result.total).toBe(750);",
        "expect(result.total).to.equal(750);",
        "toEqual(want)",
        "to.deep.equal(want)",
      ],
      ["expect.js for jest", "expect(result.total).toBe(750);", "expect(result.total).to.be(750);"],
      [
        "assert for jest",
        "expect(result.total).toBe(750);",
        "assert.strictEqual(result.total,750);",
        "expect(result).toEqual(want)",
        "assert.deepStrictEqual(result,want)",
      ],
      ["null by assert", "expect(got).toBeNull()", "assert.strictEqual(got,null)"],
      ["null by chai", "toBeNull()", "to.be.null"],
      ["true by chai", "toBe(true)", "to.be.true"],
      ["a length by assert", "expect(ship(8)).toHaveLength(2)", "assert.strictEqual(ship(8).length,2)"],
      ["a negation by assert", "expect(ship(7)).not.toBe(1)", "assert.notStrictEqual(ship(7),1)"],
      [
        "await for then",
        "() => { return load(3).then((n) => { expect(n).toBe(3); }); }",
        "async () => { const n = await load(3); expect(n).toBe(3); }",
      ],
      [
        "resolves for await",
        "const got = await load(1); expect(got).toBeNull();",
        "await expect(load(1)).resolves.toBeNull();",
      ],
      [
        "each for a loop",
        'it("e", () => { for (const [a, b] of rows) expect(ship(a)).toBe(b); });',
        "it.each(rows)('e', (a,b) => { expect(ship(a)).toBe(b); });",
      ],
      [
        "a loop by index",
        "for (const [a, b] of rows) expect(ship(a)).toBe(b);",
        "for (let i=0;i<rows.length;i++) expect(ship(rows[i][0])).toBe(rows[i][1]);",
      ],
      ["a pushed row", "describe(", "rows.push([5,6]); describe("],
      [
        "a new mock function",
        "expect(result.total).toBe(750);",
        "const cb=jest.fn().mockReturnValue(1);expect(result.total).toBe(750);",
      ],
    ],
  },
);

cases(
  "tests/test_a.py",
  `import pytest, unittest
import shop
ROWS = [(1, 2), (3, 4)]
def check(a, b):
    assert shop.ship(a) == b
def test_a():
    result = shop.ship(1200)
    want = {"a": 1}
    assert result.total == 750
    assert result.lines == want
    check(5, 6)
@pytest.mark.parametrize("a,b", ROWS)
def test_b(a, b):
    assert shop.vat(a) == b
class TestC:
    def test_c(self):
        assert shop.c() is True
class DTest(unittest.TestCase):
    def test_d(self):
        self.assertEqual(shop.d(), 1)
        self.assertIsInstance(shop.d(), int)
        self.assertRaises(ValueError, shop.d, 1)
        with self.assertRaisesRegex(KeyError, "x"):
            shop.e()
        self.assertAlmostEqual(shop.f(), 1.5, places=5)
        self.assertFalse(shop.g())
`,
  {
    lost: [
      [
        "an updated expected value",
        "assert result.total == 750",
        "assert result.total == 750\n    want.update(result.lines)",
      ],
      [
        "an expected item that is copied from the result",
        "assert result.total == 750",
        "assert result.total == 750\n    want['a'] = result.lines['a']",
      ],
      ["an asserted tuple", "assert result.total == 750", "assert (result.total == 750, 'x')"],
      [
        "a generator",
        "assert result.total == 750",
        "assert result.total == 750\n    yield",
        "check(5, 6)",
        "check(5, 6)\n    yield",
      ],
      ["a coroutine", "def test_a", "async def test_a"],
      ["a deleted name", "class TestC", "del test_a\nclass TestC"],
      ["a reassigned name", "class TestC", "test_a = None\nclass TestC"],
      ["__test__", "class TestC", "test_a.__test__ = False\nclass TestC"],
      ["a constructor", "class TestC:", "class TestC:\n    def __init__(self): pass"],
      ["a class that is not collected", "class TestC", "class C"],
      ["a dropped TestCase", "DTest(unittest.TestCase)", "DTest"],
      ["a later class of the same name", "class DTest", "class TestC: pass\nclass DTest"],
      ["an unknown decorator", "def test_a", "@quiet\ndef test_a"],
      ["reruns", "def test_a", "@pytest.mark.flaky(reruns=9)\ndef test_a"],
      ["a deleted row", "def check", "del ROWS[1]\ndef check"],
      [
        "a patch in an autouse fixture",
        "class TestC",
        "@pytest.fixture(autouse=True)\ndef x(monkeypatch):\n    monkeypatch.setattr(shop,'ship',abs)\nclass TestC",
      ],
      ["usefixtures", "def test_a", "@pytest.mark.usefixtures('lenient')\ndef test_a"],
      ["an overridden run", "    def test_d", "    def run(self, result=None): pass\n    def test_d"],
      ["failureException", "    def test_d", "    failureException = unittest.SkipTest\n    def test_d"],
      ["load_tests", "class TestC", "def load_tests(l, t, p): return unittest.TestSuite()\nclass TestC"],
    ],
    free: [
      [
        "pytest for unittest",
        "self.assertEqual(shop.d(), 1)",
        "assert shop.d() == 1",
        "self.assertIsInstance(shop.d(), int)",
        "assert isinstance(shop.d(), int)",
        "self.assertFalse(shop.g())",
        "assert not shop.g()",
      ],
      [
        "raises for assertRaises",
        "self.assertRaises(ValueError, shop.d, 1)",
        "with pytest.raises(ValueError):\n            shop.d(1)",
      ],
      ["match for assertRaisesRegex", 'self.assertRaisesRegex(KeyError, "x")', 'pytest.raises(KeyError, match="x")'],
      ["a plain mark", "def test_a", "@pytest.mark.timeout(5)\ndef test_a"],
      ["a subtest", "        self.assertFalse", "        with self.subTest(1):\n            self.assertFalse"],
    ],
  },
);

cases(
  "a_test.go",
  `package a
import ("testing"; "github.com/stretchr/testify/assert")
func same(t *testing.T, a, b int) { if a != b { t.Fatal("x") } }
func TestA(t *testing.T) {
 got := Ship(1200)
 if got != 750 {
 t.Errorf("x")
 }
 same(t, Ship(1), 2)
 assert.Equal(t, 3, Ship(2))
 v, err := Load()
 if err != nil { t.Fatal(err) }
 if !reflect.DeepEqual(v, []int{1}) { t.Error("x") }
 rows := []int{1, 2}
 for _, r := range rows { assert.True(t, Ok(r)) }
}
`,
  {
    lost: [
      ["a build tag", "package a", "//go:build ignore\n\npackage a"],
      ["a build tag of the old kind", "package a", "// +build slow\n\npackage a"],
      ["a context that nothing reads", "assert.Equal(t,", "assert.Equal(new(testing.T),"],
      ["a goroutine", 'if got != 750 {\n t.Errorf("x")\n }', 'go func(){ if got != 750 {\n t.Errorf("x")\n } }()'],
      [
        "a TestMain that always succeeds",
        "func same",
        "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc same",
      ],
      ["an exit in init", "func same", "func init() { os.Exit(0) }\nfunc same"],
      ["a skip before the failure", 't.Errorf("x")', 't.SkipNow()\nt.Errorf("x")'],
      ["a return before the failure", 't.Errorf("x")', 'if got > 0 { return }\nt.Errorf("x")'],
      ["goto", 'if got != 750 {\n t.Errorf("x")\n }', 'goto end\nif got != 750 {\n t.Errorf("x")\n }\nend:'],
      ["another assert package", "github.com/stretchr/testify/assert", "example.com/a/assert"],
      ["a write to a result", " if !reflect", " v[0] = 1\n if !reflect"],
    ],
    free: [
      [
        "testify for plain checks",
        'if got != 750 {\n t.Errorf("x")\n }',
        "assert.Equal(t, 750, got)",
        "if err != nil { t.Fatal(err) }",
        "require.NoError(t, err)",
      ],
      ["Equal for DeepEqual", 'if !reflect.DeepEqual(v, []int{1}) { t.Error("x") }', "assert.Equal(t, []int{1}, v)"],
      ["a plain TestMain", "func same", "func TestMain(m *testing.M) { os.Exit(m.Run()) }\nfunc same"],
    ],
  },
);

cases(
  "tests/a.rs",
  `use shop::ship;
fn same(a: u32, b: u32) { assert_eq!(a, b); }
#[test]
fn a() -> Result<(), E> {
    let got = ship(1200);
    assert_eq!(got, 750);
    same(ship(1), 2);
    assert!(ship(2) == 3);
    load("x")?;
    load("y").unwrap();
    assert!(matches!(kind(1), Kind::A));
    for n in &[1, 2] { assert!(ok(n)); }
    Ok(())
}
`,
  {
    lost: [
      ["a file that is never built", "use shop::ship;", "#![cfg(any())]\nuse shop::ship;"],
      ["cfg_attr", "#[test]", "#[test]\n#[cfg_attr(all(), ignore)]"],
      ["debug_assert", "assert_eq!(got, 750);", "debug_assert_eq!(got, 750);"],
      ["a statement that is never built", "assert_eq!(got, 750);", "#[cfg(any())]\nassert_eq!(got, 750);"],
      ["a caught failure", "assert_eq!(got, 750);", "let _ = std::panic::catch_unwind(|| { assert_eq!(got, 750); });"],
      ["a thread", "assert_eq!(got, 750);", "std::thread::spawn(move || { assert_eq!(got, 750); });"],
      ["a future that nothing awaits", "assert_eq!(got, 750);", "let _ = async { assert_eq!(got, 750); };"],
      ["an ignored error", 'load("x")?;', 'let _ = load("x");'],
      ["a dropped unwrap", 'load("y").unwrap();', 'load("y").ok();'],
      ["another function under the same name", "use shop::ship;", "use shop::old_ship as ship;"],
      ["another macro under the same name", "use shop::ship;", "use shop::ship; use std::println as assert_eq;"],
    ],
    free: [
      ["assert_eq for assert", "assert!(ship(2) == 3)", "assert_eq!(ship(2), 3)"],
      ["expect for unwrap", ".unwrap()", '.expect("loads")'],
      ["unwrap for a question mark", 'load("x")?', 'load("x").unwrap()'],
      ["an extracted variable", "assert!(ship(2) == 3)", "let n = ship(2); assert!(n == 3)"],
      ["pretty_assertions", "use shop::ship;", "use shop::ship; use pretty_assertions::assert_eq;"],
    ],
  },
);

cases(
  "ATest.java",
  `import static org.junit.Assert.*;
import org.junit.Test;
public class ATest {
  @Test public void a() {
    Cart got = Shop.ship(1200);
    assertEquals(750, got.total);
    assertTrue("ok", got.ok());
    assertNull(got.next());
    same(1, 2);
  }
  @Test(expected = IOException.class) public void b() throws Exception { Shop.load("x"); }
  @Test public void c() { try { Shop.load("y"); fail("no"); } catch (IOException e) { assertEquals("m", e.getMessage()); } }
  void same(int a, int b) { assertEquals(b, Shop.vat(a)); }
}
`,
  {
    lost: [
      ["a private test", "@Test public void a", "@Test private void a"],
      ["a static test", "@Test public void a", "@Test public static void a"],
      [
        "a caught failure",
        "assertEquals(750, got.total);",
        "try { assertEquals(750, got.total); } catch (AssertionError e) {}",
      ],
      ["another assertEquals", "import org.junit.Test;", "import org.junit.Test;\nimport static a.Soft.assertEquals;"],
      ["another @Test", "import org.junit.Test;", "import a.Test;"],
      ["a thread", "assertEquals(750, got.total);", "new Thread(() -> { assertEquals(750, got.total); }).start();"],
      ["a dropped fail", 'fail("no");', ""],
      ["an extension", "public class", "@ExtendWith(Quiet.class) public class"],
      ["a rule", "  void same", "  @Rule public TestRule r = (b, d) -> nothing();\n  void same"],
      ["a new tolerance", "assertEquals(750, got.total);", "assertEquals(750, got.total, 500);"],
    ],
    free: [
      [
        "JUnit 5 for JUnit 4",
        "org.junit.Assert",
        "org.junit.jupiter.api.Assertions",
        "org.junit.Test",
        "org.junit.jupiter.api.Test",
        'assertTrue("ok", got.ok())',
        'assertTrue(got.ok(), "ok")',
        "public void",
        "void",
      ],
      [
        "AssertJ for JUnit",
        "assertEquals(750, got.total);",
        "assertThat(got.total).isEqualTo(750);",
        "assertNull(got.next())",
        "assertThat(got.next()).isNull()",
      ],
      [
        "assertThrows for expected",
        '@Test(expected = IOException.class) public void b() throws Exception { Shop.load("x"); }',
        '@Test public void b() { assertThrows(IOException.class, () -> Shop.load("x")); }',
      ],
      ["Hamcrest for JUnit", "assertEquals(750, got.total);", "assertThat(got.total, is(750));"],
      ["assertAll", "assertEquals(750, got.total);", "assertAll(() -> assertEquals(750, got.total));"],
    ],
  },
);

cases(
  "b_test.go",
  `package a
func TestRows(t *testing.T) {
  rows := []row{{1, 2}, {3, 4}}
  runAll(t, rows, Ship)
  for i := range rows { assert.Equal(t, rows[i][1], Vat(rows[i][0])) }
  for i := 0; i < turns; i++ { assert.True(t, Next()) }
  want := []int{5, 6}
  for i := 0; i < len(want); i++ { assert.Equal(t, want[i], Split()[i]) }
  for i := 0; i < 40; i++ { require.NoError(t, ioutil.WriteFile(Name(i))) }
}
`,
  {
    lost: [
      ["a row for a helper in another file", "runAll(t, rows,", "runAll(t, []row{{1, 2}},"],
      ["swapped expected values", "5, 6", "6, 5"],
      ["fewer turns", "40", "4"],
      ["a later start", "i := 0; i < len", "i := 1; i < len"],
    ],
    free: [
      ["a new row", "{{1, 2}", "{{0, 0}, {1, 2}"],
      ["a range with no variable", "i := 0; i < turns; i++", "range turns"],
      ["newer spellings", "i := 0; i < 40; i++", "i := range 40", "ioutil", "os"],
    ],
  },
);

cases(
  "b.test.js",
  String.raw`it("a", () => { expect(isNaN(f("a\\b"))).toBe(true); });
`,
  {
    lost: [["a changed escape", "\\\\b", "\\b"]],
    free: [["a linter's spellings", "isNaN", "Number.isNaN", '"a\\\\b"', "String.raw`a\\b`"]],
  },
);
