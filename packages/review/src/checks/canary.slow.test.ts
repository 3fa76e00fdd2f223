import { describe, expect, test } from "vitest";
import { judged } from "../testing/judged.ts";
import { PRELUDE } from "../testing/till.ts";

const NODE = "node --test --test-reporter=tap";
const source = (value) => `exports.two = () => ${value};\n`;
const spec = (title, module) =>
  `${PRELUDE}const { two } = require("${module}");\ntest("${title}", () => {\n  assert.equal(two(), 2);\n});\n`;
const canaries = (ran) => ran.filter((command) => command.startsWith("canary"));

describe("in a monorepo", () => {
  const stepIn = (dir) => ({ dir, run: `${NODE} test/*.js`, select: `${NODE} {files}`, report: { format: "tap" } });
  const many = Array.from({ length: 8 }, (_, at) => [`core/test/${at}.test.js`, spec(`core ${at}`, "../two.js")]);
  const review = (userSource, value) =>
    judged({
      base: {
        ...Object.fromEntries(many),
        "core/two.js": source("2"),
        "user/two.js": userSource,
        "user/test/own.test.js": spec("user", "../two.js"),
      },
      head: { "core/two.js": value },
      policy: { test: stepIn("core"), steps: { user: stepIn("user") }, strength: { mutants: 0, compare: false } },
    });
  const USES_CORE = 'module.exports = require(["..", "core", "two.js"].join("/"));\n';

  test("a step gets a canary although most test files are another's", async () => {
    const { codes, warned, ran } = await review(USES_CORE, source("1 + 1"));
    expect([codes, warned, canaries(ran)]).toEqual([[], [], ["canary:head", "canary:head"]]);
  });

  test("so code that disarms the tests of only that step is found out", async () => {
    const disarms = 'if (process.cwd().endsWith("user")) require("node:assert").equal = () => {};\n';
    const { reasons } = await review(USES_CORE, disarms + source("2"));
    expect(reasons).toContainEqual(expect.objectContaining({ code: "results_forged", step: "user" }));
  });

  test("a step that reads nothing of the change gets none", async () => {
    const { codes, warned, ran } = await review(source("2"), source("1 + 1"));
    expect([codes, warned, canaries(ran)]).toEqual([[], [], ["canary:head"]]);
  });
});

describe("a test of types", () => {
  // As under vitest, the report has the tests of such a file, which pass as long as it compiles.
  const runner = `for file; do case $file in
    *.test-d.ts) grep -q number two.js && r=ok || r='not ok'; sed -n "s/^ *test(\\"\\(.*\\)\\".*/$r - \\1/p" $file;;
    *) ${NODE} $file | grep -E '^(not )?ok' | sed -E 's/ok [0-9]+/ok/';; esac |
    sed -E "s|^ok - (.*)|<testcase file='$file' name='\\1'/>|; s|^not ok - (.*)|<testcase file='$file' name='\\1'><failure/></testcase>|"
    done > out
    echo "<testsuite>$(cat out)</testsuite>" > report.xml; ! grep -q failure out`;
  const step = {
    run: "sh run.sh test/*",
    select: "sh run.sh {files}",
    report: { format: "junit", path: "report.xml" },
  };
  const base = { "run.sh": runner, "two.js": source("2"), "test/two.test.js": spec("two", "../two.js") };
  const ofTypes = { "test/two.test-d.ts": spec("is a number", "../two.js") };

  test("is no place for a canary, since nothing runs it", async () => {
    const head = { ...ofTypes, "two.js": source("1 + 1 /* number */") };
    const { codes, ran, tests } = await judged({ base, head, policy: { test: step } });
    expect([codes, canaries(ran), tests.passed]).toEqual([[], ["canary:head"], 2]);
  });

  const anotherTest = { "test/other.test.js": spec("other", "../two.js") };
  test.each([
    ["that is new", {}, ofTypes, step],
    ["that turns green", ofTypes, {}, step],
    ["that runs beside a new test", {}, { ...ofTypes, ...anotherTest }, { ...step, select: undefined }],
  ])("%s pins no difference in behaviour", async (_, before, after, test) => {
    const { items } = await judged({
      base: { ...base, ...before, "two.js": "exports.two = (n = 5) => Math.min(n, 2);\n" },
      head: { ...after, "two.js": "exports.two = (n = 5) => Math.max(Math.min(n, 2), 1) /* number */;\n" },
      policy: { test, strength: { mutants: 0 } },
    });
    expect(items.map(({ kind }) => kind)).toContain("behaviour_changed");
  });
});
