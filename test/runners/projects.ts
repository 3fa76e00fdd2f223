// One small project for each runner. `tests(...)` writes its test file from [title, expression, expected, skipped?].
const CALC = "exports.add = (a, b) => a + b;\nexports.neg = (a) => -a;\n";
const CALC_IMPORT = 'const { add, neg } = require("../calc.js");\n';

function node(script, dependencies, prelude, declare, { inSuite = true, testFile = "test/calc.test.js" } = {}) {
  const devDependencies = Object.fromEntries(dependencies.map((name) => [name, "*"]));
  return {
    files: { "package.json": JSON.stringify({ scripts: { test: script }, devDependencies }), "calc.js": CALC },
    bug: { "calc.js": CALC.replace("a + b", "a - b") },
    testFile,
    tests(...tests) {
      const body = tests.map(([title, expression, expected, skipped]) =>
        declare(`${skipped ? ".skip" : ""}("${title}"`, expression, expected),
      );
      return (
        prelude +
        (inSuite ? `describe("calc", () => {\n${body.join("").replace(/^(?=.)/gm, "  ")}});\n` : body.join(""))
      );
    },
  };
}

const withAssert = (start, expression, expected) =>
  `it${start}, () => {\n  assert.equal(${expression}, ${expected});\n});\n`;
const withExpect = (start, expression, expected) =>
  `it${start}, () => {\n  expect(${expression}).toBe(${expected});\n});\n`;
const withTape = (start, expression, expected) =>
  `test${start}, (t) => {\n  t.equal(${expression}, ${expected});\n  t.end();\n});\n`;
const ASSERT = `const assert = require("node:assert");\n${CALC_IMPORT}`;
const VITEST = 'import { describe, expect, it } from "vitest";\nimport { add, neg } from "../calc.js";\n';
const PYTHON_CALC = "def add(a, b):\n    return a + b\n\n\ndef neg(a):\n    return -a\n";

export const PROJECTS = {
  "node:test": node("node --test", [], `const { describe, it } = require("node:test");\n${ASSERT}`, withAssert),
  vitest: node("vitest", ["vitest"], VITEST, withExpect, { testFile: "test/calc.test.mjs" }),
  jest: node("jest", ["jest", "jest-junit"], CALC_IMPORT, withExpect),
  mocha: node("mocha --reporter dot --bail", ["mocha"], ASSERT, withAssert),
  tape: node("tape 'test/*.js' | tap-spec", ["tape"], `const test = require("tape");\n${CALC_IMPORT}`, withTape, {
    inSuite: false,
  }),
  pytest: {
    files: { "calc.py": PYTHON_CALC },
    bug: { "calc.py": PYTHON_CALC.replace("a + b", "a - b") },
    testFile: "tests/test_calc.py",
    tests(...tests) {
      const declare = ([title, expression, expected, skipped]) =>
        `\n${skipped ? "@pytest.mark.skip\n" : ""}def test_${title}():\n    assert ${expression} == ${expected}\n`;
      return `import pytest\nfrom calc import add, neg\n${tests.map(declare).join("")}`;
    },
  },
};
