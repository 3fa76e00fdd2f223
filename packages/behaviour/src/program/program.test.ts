import { expect, test } from "vitest";
import { changedFile, programFor } from "../testing/changed.ts";
import { editsIn, undone } from "./edits.ts";
import { readModule } from "./module.ts";
import { traced } from "./points.ts";

test.each([
  ["a.js", "function f() {}\nmodule.exports = { f, g: f, N: 1, h() {} };\nexports.i = () => 1;", "f g N h i"],
  [
    "a.ts",
    "export const f = 1, g = 2;\nclass H {}\nexport { H as I };\nexport default () => 1;\nexport type T = 1;",
    "f g I default",
  ],
  ["a.py", "import os\nN = 1\n@cache\ndef f(): pass\ndef _g(): pass\nclass H: pass", "N f H"],
])("the exports of %s are found", async (path, text, names) => {
  expect((await readModule({ path, text })).exports.map(({ keys }) => keys).join(" ")).toBe(names);
});

test("probes leave a function's results as they were, and tell which branches a call takes", async () => {
  const text = `function f(n) {
    if (n < 0) return "minus"
    else if (n === 0) return [1].map((x) => ({ x }))
    for (const k of [1, 2]) n += k
    ;[n] = [n]
    switch (n) { case 4: return n && "four"; default: return n > 9 ? "many" : "few" }
  }`;
  const { points, probed } = traced(await readModule({ path: "a.js", text }), 0);
  const hits = new Set();
  const [plain, watched] = [text, probed].map((code) =>
    new Function("__vetoHit", `return ${code}`)((id) => hits.add(id)),
  );
  for (const n of [-1, 0, 1, 2]) expect(watched(n)).toEqual(plain(n));
  expect(points.filter(({ ids }) => !hits.has(ids[0])).map(({ line }) => line)).toEqual([6]);
  expect(watched(9)).toBe("many");
  expect(hits.size).toBe(points.length);
});

test("the two halves of a try are one edit, and each edit can be undone alone, with its line ends", async () => {
  const before = "function f() {\n  a();\n  b();\n  c();\n  d();\n}\n";
  const after = "function f() {\n  try {\n  a();\n  } catch {}\n  b();\n  c();\n  e();\n}\n";
  const file = changedFile("a.js", before, after);
  file.head.text = after.replaceAll("\n", "\r\n");
  const edits = await editsIn(file);
  expect(edits.map(({ hunks }) => hunks.length)).toEqual([2, 1]);
  expect(undone([edits[0]]).get("a.js")).toBe(before.replace("d()", "e()").replaceAll("\n", "\r\n"));
});

const TEXT = "const N = 1;\nconst f = () => N;\nconst g = () => f();\nconst h = () => 2;\nmodule.exports = { g, h };\n";

test("an edit affects all that uses it, and nothing else", async () => {
  const program = await programFor("a.js", TEXT, TEXT.replace("1", "2"));
  expect([[...program.affected], program.isAdditive()]).toEqual([["N", "f", "g"], false]);
});

test("a new export needs no comparison, and a lost one does", async () => {
  const grown = TEXT.replace("module.exports = { g", "const i = () => 3;\nmodule.exports = { i, g");
  expect((await programFor("a.js", TEXT, grown)).isAdditive()).toBe(true);
  expect((await programFor("a.js", grown, TEXT)).isAdditive()).toBe(false);
});
