import { expect, test } from "vitest";
import { recording } from "../testing/read.ts";
import { linesOfFile } from "./files.ts";
import { readCoverage } from "./read.ts";

const of = (covered, total) => ({ covered, total });
const read = (format, ...texts) => readCoverage({ format, changed_lines: 80 }, texts, "/tree");
const linesOf = (...args) => {
  const lines = linesOfFile(...args);
  return lines && Object.fromEntries(lines);
};
const JS_LINES = { 1: true, 2: true, 3: true, 4: false };
const JAVA_FILE = "src/main/java/shop/Calc.java";

test.each([
  ["istanbul", "istanbul/jest", "calc.js", JS_LINES, { lines: of(3, 4), functions: of(2, 3) }],
  ["lcov", "lcov/jest", "calc.js", JS_LINES, { lines: of(3, 4), functions: of(2, 3) }],
  ["cobertura", "cobertura/jest", "calc.js", JS_LINES, { lines: of(3, 4), functions: of(2, 3) }],
  [
    "go",
    "go-profile/go",
    "calc/calc.go",
    { 3: true, 4: true, 5: true, 7: false, 8: false, 9: false },
    { statements: of(1, 2) },
  ],
  [
    "jacoco",
    "jacoco/maven",
    JAVA_FILE,
    { 3: false, 5: true, 9: false },
    { statements: of(4, 14), branches: of(0, 2), functions: of(1, 3), lines: of(1, 3) },
  ],
])("%s, as a real tool wrote it, names the lines of a file", async (format, name, path, lines, figures) => {
  for (const text of [recording(name), `\ufeff${recording(name).replaceAll("\n", "\r\n")}`]) {
    const coverage = await read(format, text);
    expect(coverage).toMatchObject(figures);
    expect([linesOf(coverage, path), linesOf(coverage, path, [path, "go.mod"])]).toEqual([lines, lines]);
    expect(linesOf(coverage, `other/${path}x`)).toBeUndefined();
  }
});

test("a path from a subfolder is found in the tree, unless two files could be meant", async () => {
  const coverage = await read("lcov", "SF:src/a.js\nDA:1,1\nend_of_record\n");
  expect(linesOf(coverage, "web/src/a.js", ["web/src/a.js"])).toEqual({ 1: true });
  expect(linesOf(coverage, "web/src/a.js", ["web/src/a.js", "api/src/a.js"])).toBeUndefined();
});

test("two reports add up for one file, and cancel for two files of one relative path", async () => {
  const record = (...lines) => `SF:a.js\n${lines.join("\n")}\nend_of_record\nSF:b.js\nDA:1,1\nend_of_record\n`;
  const first = record("DA:1,1", "DA:2,0");
  expect(linesOf(await read("lcov", first, record("DA:1,0", "DA:2,1")), "a.js")).toEqual({ 1: true, 2: true });
  expect(linesOf(await read("lcov", first, record("DA:7,1")), "a.js")).toBeUndefined();
});

test("Cobertura's file is looked for in each of its sources", async () => {
  const xml = `<coverage><sources><source>/tree/app</source><source>/tree/lib</source></sources>
    <class filename="a.py"><line number="2" hits="0"/></class></coverage>`;
  const coverage = await read("cobertura", xml);
  expect([linesOf(coverage, "lib/a.py"), linesOf(coverage, "lib/a.py", ["lib/a.py", "a.py"])]).toEqual([
    { 2: false },
    { 2: false },
  ]);
  expect(linesOf(coverage, "lib/a.py", ["lib/a.py", "app/a.py"])).toBeUndefined();
});

test("a block of Go that several packages list counts once", async () => {
  const profile = "mode: count\nm/a.go:1.2,2.3 2 0\nmode: count\nm/a.go:1.2,2.3 2 7\n";
  expect((await read("go", profile)).statements).toEqual(of(2, 2));
});

test.each([
  ["go", "m/a.go:1.2,2.3 2 0\n", /does not start with `mode:`/],
  ["go", "mode: set\nm/a.go:1.2,2", /cut off/],
  ["go", "mode: set\n", /measures no code/],
  ["go", "mode: set\nm/a.go:1.2,9999999.3 1 0\nm/b.go:1.2,9999999.3 1 0\n", /spans more than/],
  ["jacoco", '<report><line nr="1" ci="x"/></report>', /not a number/],
  ["jacoco", "<coverage/>", /in place of <report>/],
  ["istanbul", '{"total":{"lines":{"covered":1,"total":1}}}', /names no lines/],
])("as %s, %j is invalid", async (format, text, problem) => {
  await expect(read(format, text)).rejects.toMatchObject({
    name: "InvalidReport",
    message: expect.stringMatching(problem),
  });
});

test.each([
  ["go", (path) => `mode: set\n${path}:1.2,2.3 1 1\n`],
  ["lcov", (path) => `SF:${path}\nDA:1,1\nend_of_record\n`],
  ["cobertura", (path) => `<coverage><source>${path}</source></coverage>`],
  ["jacoco", (path) => `<report><package name="${path}"><sourcefile name="a"/></package></report>`],
])("in %s, an endless path is refused before any work on it", async (format, report) => {
  await expect(read(format, report(`${"../".repeat(90_000)}a`))).rejects.toThrow("a path of more than 4096");
});
