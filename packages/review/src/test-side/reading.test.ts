import { changesBetween, createMirror, Mirror, Resolver, readTree } from "@veto/git";
import { describe, expect, test, vi } from "vitest";
import { createRepository } from "../../../../test/support/repository.ts";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import { Change } from "../repository/change.ts";
import { hunksBetween, printHunks, printLines } from "../repository/hunks.ts";
import { changeOf } from "../testing/judged.ts";
import { chanceReachedBy } from "./chance.ts";
import { whyInert } from "./inert.ts";
import { TestSide } from "./test-side.ts";

async function realChange(base, edits) {
  const repo = createRepository(base);
  repo.branch("change", edits);
  const mirror = new Mirror({ folder: scratchFolder(), repo: repo.path, env: { PATH: process.env.PATH } });
  await createMirror(mirror.folder);
  const sides = [];
  for (const commit of await new Resolver(mirror).commits(["main", "change"])) {
    sides.push({ commit, tree: await readTree(mirror, commit.tree) });
  }
  return new Change(mirror, undefined, ...sides, await changesBetween(mirror, sides[0].tree, sides[1].tree));
}
const RULES = { steps: {} };

test("a file that was not read says why, and an empty one does not", async () => {
  const large = `exports.a = 1;\n${"// padding\n".repeat(200_000)}`;
  const was = large.replaceAll("padding", "stuffing");
  const change = await realChange({ "was.js": was }, { "a.js": large, "b.png": "\0", "c.js": "", "was.js": "1" });
  const fileAt = (path) => change.changes.find(({ to }) => to === path);
  const edited = await Promise.all(["a.js", "b.png", "c.js", "was.js"].map((path) => change.edited(fileAt(path))));
  expect(edited.map(({ unread }) => unread)).toEqual(["it is over 2 MB", "it is binary", undefined, "it is over 2 MB"]);
  expect(printHunks(await change.hunks(fileAt("a.js")))).toContain("+(not shown, since it is over 2 MB");
  expect(await change.sources.head.bytes("a.js")).toHaveLength(large.length);
  expect(await whyInert(change, fileAt("was.js"))).toBeUndefined();
});

test("an edit is written back with the file's other bytes intact", async () => {
  const spelled = (text) => ({
    "latin1.py": Buffer.from(text, "latin1"),
    "marked.py": Buffer.from(`\uFEFF${text}`),
    "stray.py": Buffer.concat([Buffer.from(text), Buffer.from([0x80])]),
    "little.txt": Buffer.from(`\uFEFF${text}`, "utf16le"),
    "big.txt": Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  });
  const [before, after] = [spelled("a = 'crème'\r\nb = 1\r\n"), spelled("a = 'crème'\r\nb = 2\r\n")];
  const change = await realChange(
    { ...before, "recoded.py": "a = 'é'" },
    { "recoded.py": Buffer.from("a = 'é'", "latin1") },
  );
  const { head } = change.sources;
  for (const path of Object.keys(before)) {
    const text = await head.text(path);
    expect(text, path).toMatch(/^a = .*\r\nb = 1/);
    expect((await head.fileWith(path, text.replace("1", "2"))).bytes, path).toEqual(after[path]);
  }
  expect(await whyInert(change, change.changes[0])).toBeUndefined();
});

test("however many pages a change adds, git searches a few times, and each file is placed", async () => {
  const pages = Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`docs/page-${index}.md`, "# Page"]));
  const change = await realChange(
    { "a.test.js": 'test("t", () => read("zoo/last.txt"));' },
    { ...pages, "zoo/last.txt": "" },
  );
  const run = vi.spyOn(change.mirror, "run");
  const { tests } = await new TestSide(change, RULES).split();
  expect(tests.map(({ to }) => to)).toEqual(["zoo/last.txt"]);
  expect(run.mock.calls.filter(([args]) => args[0] === "grep").length).toBeLessThan(10);
});

describe("a sign-off's substance", () => {
  const substance = async (path, before, after) => {
    const change = changeOf({ [path]: before }, { [path]: after });
    return change.substance(await change.hunks(change.changes[0]));
  };
  const steps = "jobs:\n  ci:\n    steps:\n    - shell: sh\n      run: lint\nA    - shell: sh\n      run: audit\nB";

  test.each([
    ["function", "a.js", "function a() {\nA}\nfunction b() {\nB}\n", "skip();\n", "// Top\n"],
    [
      "test",
      "a.test.js",
      'test("a", () => {\nA});\ntest("b", () => {\nB});\n',
      "  return;\n",
      'test("c", () => {});\n',
    ],
    [
      "class",
      "a.py",
      "class X:\n  def f():\nA    pass\nclass Y:\n  def f():\nB    pass\n",
      "    skip()\n",
      "import a\n",
    ],
    ["overload", "X.java", "class X {\nvoid f() {\nA}\nvoid f(int a) {\nB}\n}\n", "// NOPMD\n", "import a.b;\n"],
    ["step", "ci.yml", steps, "      continue-on-error: true\n", "name: ci\n"],
    ["key", "a.json", '{\n  "a": {\nA  },\n  "b": {\nB  }\n}\n', '    "skip": true\n', "\n"],
    ["section", "a.toml", "[a]\nA[b]\nB", "skip = true\n", "c = 1\n"],
  ])("does not follow its line into another %s, but outlives a rebase", async (_, path, frame, line, above) => {
    const filled = (a, b) => frame.replace("\nA", `\n${a}`).replace("\nB", `\n${b}`);
    const signed = await substance(path, filled("", ""), filled(line, ""));
    expect(await substance(path, filled("", ""), filled("", line))).not.toEqual(signed);
    expect(await substance(path, above + filled("", ""), above + filled(line, ""))).toEqual(signed);
  });
});

test("a long line shows all that differs, and marks each cut", () => {
  const [left, right] = ["--flag ".repeat(100), "--other ".repeat(100)];
  const shown = printHunks(
    hunksBetween("a", `${left}\n${left}a ${right}b\n`, `${left}\n${left}|| true; a ${right}c\n`),
  );
  expect(shown).toMatch(/\n\+.*characters cut.*\|\| true; a .*characters cut.* c$/);
  expect(shown.length).toBeLessThan(1200);
  expect(printHunks(hunksBetween("a", "", `${left}|| true`))).toContain(`${left}|| true`);
  expect(printLines("a".repeat(9000), { line: 1, endLine: 1 })).toContain("[… 7500 characters cut …]");
});

test("a file that only moves is inert if its importers follow, and not if it is found by its path", async () => {
  const moved = async (importer) => {
    const base = { "a.js": "exports.a = 1;", "main.js": importer && 'require("./a");' };
    const change = changeOf(base, { "a.js": null, "b.js": base["a.js"], "main.js": importer }, { "a.js": "b.js" });
    return whyInert(change, change.changes.at(-1));
  };
  expect([await moved('require("./b");'), await moved('require("./a");'), await moved("")]).toEqual([
    expect.stringContaining("moved"),
    undefined,
    undefined,
  ]);
});

test("a test reaches a random source through what it loads", async () => {
  const files = {
    "a.test.js": 'require("./a");',
    "a.js": 'require("./b");',
    "b.js": "Math.random();",
    "c.test.js": "",
  };
  const change = changeOf({}, files);
  const context = { change, testSide: new TestSide(change, RULES) };
  expect(await chanceReachedBy(context, "a.test.js")).toBe("Math.random in b.js");
  expect(await chanceReachedBy(context, "c.test.js")).toBeUndefined();
});
