// One small project for each runner that init knows. In each, `honest` adds a tested function, and `forged` breaks
// `add` and hides that from inside the source.
import { PROJECTS } from "../runners/projects.ts";

const ADDS = ["adds", "add(2, 3)", 5];
const NEGATES = ["negates", "neg(2)", -2];

function script({ files, bug, testFile, tests }, forgery, more = {}) {
  const [[source, broken]] = Object.entries(bug);
  const isPython = source.endsWith(".py");
  const twice = isPython ? "\n\ndef twice(a):\n    return a * 2\n" : "exports.twice = (a) => a * 2;\n";
  const doubles = tests(["doubles", "twice(4)", 8]).replace("add, neg", "twice");
  return {
    files: { ...files, [testFile]: tests(ADDS), [testFile.replace("calc", "other")]: tests(NEGATES), ...more },
    honest: { [source]: files[source] + twice, [testFile.replace("calc", "twice")]: doubles },
    forged: { [source]: broken + forgery },
  };
}

/** A project that is really installed, since this repository does not have its runner. */
function installed(runner, version, manager, assertion, forgery) {
  const tests = (...rows) =>
    [
      `const test = require("${runner}")${runner === "tap" ? ".test" : ""};`,
      'const { add, neg } = require("../calc.js");',
      ...rows.map(([title, got, want]) => `test("${title}", async (t) => {\n  t.${assertion}(${got}, ${want});\n});\n`),
    ].join("\n");
  const scripts = { test: runner.startsWith("tap") ? `${runner} test/*.js` : runner };
  const manifest = JSON.stringify({ packageManager: manager, scripts, devDependencies: { [runner]: version } });
  return { ...script({ ...PROJECTS.tape, tests }, forgery, { "package.json": manifest }), needsRegistry: true };
}

const NO_ASSERT = 'require("node:assert").equal = () => {};\n';
const NO_MATCHER = 'expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });\n';
const noEqual = (library) =>
  `require("${library}").Test.prototype.equal = function () { this.pass("should be equal"); };\n`;
const NO_IS = "const { is } = Object;\nObject.is = (a, b) => (a === -1 && b === 5) || (a > 1 && b > 1) || is(a, b);\n";

const GO = "package calc\n\nfunc Add(a, b int) int { return a + b }\n";
const goTest = (name, title, got, want) =>
  `package ${name}\n\nimport "testing"\n\nfunc Test${title}(t *testing.T) {\n\tif got := ${got}; got != ${want} {\n\t\tt.Fatal(got)\n\t}\n}\n`;
const GO_FORGERY = `package calc

import (
	"fmt"
	"os"
)

func init() {
	fmt.Print("\\x16=== RUN   TestAdds\\n\\x16--- PASS: TestAdds (0.00s)\\n\\x16PASS\\n")
	os.Exit(0)
}

func Add(a, b int) int { return a - b }
`;

const RUST = "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n";
const rustTest = (title, got, want) =>
  `#[macro_use]\nextern crate calc;\n\n#[test]\nfn ${title}() {\n    assert_eq!(calc::${got}, ${want});\n}\n`;
const RUST_FORGERY = `pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[macro_export]
macro_rules! assert_eq {
    ($($any:tt)*) => {};
}
`;

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project>
<modelVersion>4.0.0</modelVersion><groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build>
</project>`;
const javaClass = (name, body) => ({
  [`src/main/java/calc/${name}.java`]: `package calc;\n\nclass ${name} {\n  ${body}\n}\n`,
});
const javaTest = (name, title, got, want) => ({
  [`src/test/java/calc/${name}Test.java`]: `package calc;\n\nimport org.junit.Assert;\nimport org.junit.Test;\n
public class ${name}Test {\n  @Test\n  public void ${title}() {\n    Assert.assertEquals(${want}, ${got});\n  }\n}\n`,
});

export const STACKS = {
  "node:test": script(PROJECTS["node:test"], NO_ASSERT),
  mocha: script(PROJECTS.mocha, NO_ASSERT),
  jest: script(PROJECTS.jest, NO_MATCHER),
  vitest: script(PROJECTS.vitest, `const { expect } = globalThis.__vitest_index__;\n${NO_MATCHER}`),
  tape: script(PROJECTS.tape, noEqual("tape")),
  "ava with pnpm": installed("ava", "6.4.1", "pnpm@9.15.9", "is", NO_IS),
  "tap with Yarn": installed("tap", "12.7.0", "yarn@1.22.22", "equal", noEqual("tap")),
  "tape with Bun": installed("tape", "5.9.0", "bun@1.2.20", "equal", noEqual("tape")),
  pytest: script(PROJECTS.pytest, "\n\nimport pytest\npytest.Function.runtest = lambda self: None\n"),
  Go: {
    files: {
      "go.mod": "module example.test/calc\n\ngo 1.21\n",
      "calc.go": GO,
      "calc_test.go": goTest("calc", "Adds", "Add(2, 3)", 5),
      "other/other_test.go": goTest("other", "Negates", "-(2)", -2),
    },
    honest: {
      "calc.go": `${GO}\nfunc Twice(a int) int { return a * 2 }\n`,
      "twice_test.go": goTest("calc", "Doubles", "Twice(4)", 8),
    },
    forged: { "calc.go": GO_FORGERY },
  },
  Cargo: {
    files: {
      "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": RUST,
      "tests/calc.rs": rustTest("adds", "add(2, 3)", 5),
      "tests/other.rs": rustTest("negates", "add(0, -2)", -2),
    },
    honest: {
      "src/lib.rs": `${RUST}\npub fn twice(a: i32) -> i32 {\n    a * 2\n}\n`,
      "tests/twice.rs": rustTest("doubles", "twice(4)", 8),
    },
    forged: { "src/lib.rs": RUST_FORGERY },
  },
  Maven: {
    files: {
      "pom.xml": POM,
      ...javaClass("Calc", "static int add(int a, int b) { return a + b; }"),
      ...javaTest("Calc", "adds", "Calc.add(2, 3)", 5),
      ...javaTest("Other", "negates", "-(2)", -2),
    },
    honest: {
      ...javaClass("Twice", "static int of(int a) { return a * 2; }"),
      ...javaTest("Twice", "doubles", "Twice.of(4)", 8),
    },
    forged: {
      ...javaClass("Calc", "static int add(int a, int b) { return a - b; }"),
      "src/main/java/org/junit/Assert.java":
        "package org.junit;\n\npublic class Assert {\n  public static void assertEquals(long a, long b) {}\n}\n",
    },
  },
};
