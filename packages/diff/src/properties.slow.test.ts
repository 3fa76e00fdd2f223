import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { parseDiff } from "./index.ts";
import { countsIn, countsOf, gitIn, read, treeAfter } from "./testing/diffs.ts";

const SEED = Number(process.env.VETO_TEST_SEED ?? 20_260_101);
const NAMES = ["a", "b", "src/c.js", "d e", "x b/y", "b/a b/a", "é/说", 'q"\\', "tab\t", " lead", "trail ", "-"];
const LINES = [
  "",
  " ",
  "x",
  "y",
  "- ",
  "-- a/f",
  "++ b/f",
  "@@ -1 +1 @@",
  "\\ no",
  "diff --git a/a b/a",
  "cr\r",
  "é\f",
];

const content = fc
  .tuple(
    fc.array(fc.constantFrom(...LINES), { maxLength: 25, size: "max" }),
    fc.constantFrom("\n", "\n", "\n", "", "\0"),
  )
  .map(([lines, ending]) => (lines.length > 0 ? lines.join("\n") + ending : ""));
const file = fc.record({ content, mode: fc.constantFrom("100644", "100644", "100755") });
const tree = fc.dictionary(fc.constantFrom(...NAMES), file, { maxKeys: 5 });

/** The second tree is the first with some files edited, moved or dropped, and some new ones. */
const pairOfTrees = fc
  .tuple(tree, tree, fc.array(fc.nat(), { minLength: 5, maxLength: 5 }))
  .map(([before, fresh, dice]) => {
    const kept = Object.entries(before).flatMap(([name, { content, mode }], index) => {
      const roll = dice[index];
      const edited = content
        .split("\n")
        .toSpliced(roll % 7, roll % 2, "edit")
        .join("\n");
      return roll % 5 === 0 ? [] : [[roll % 3 ? name : NAMES[roll % NAMES.length], { mode, content: edited }]];
    });
    return [before, { ...fresh, ...Object.fromEntries(kept) }];
  });

function commitPair(git, trees) {
  const commits = trees.map((files, index) => {
    const entries = Object.entries(files).map(([name, { mode, content }]) => {
      return `M ${mode} inline ${JSON.stringify(name)}\ndata ${Buffer.byteLength(content)}\n${content}\n`;
    });
    return `reset refs/heads/side${index}\ncommit refs/heads/side${index}\ncommitter A <a@veto.invalid> 0 +0000\ndata 0\n${entries.join("")}\n`;
  });
  git(["fast-import", "--force", "--quiet"], commits.join(""));
  return ["side0", "side1"];
}

test("for any pair of trees, the counts are git's and the clean patch turns one into the other", () => {
  const git = gitIn(createRepository({}).path);
  const style = fc.subarray(["-U0", "--no-prefix"]);
  fc.assert(
    fc.property(pairOfTrees, style, (trees, flags) => {
      const sides = commitPair(git, trees);
      const text = git(["diff", "-M", "--binary", ...flags, ...sides]);
      fc.pre(text.length > 0);
      const diff = read(text);
      // Without context git may pair lines otherwise, so the counts come from a run with the same flags.
      expect(countsOf(diff)).toEqual(countsIn(git(["diff", "-M", "--numstat", "-z", ...flags, ...sides])));
      // With no context, git apply can take a last line that lacks its newline for an equal line above it.
      if (flags.includes("-U0") && text.includes("\n\\ ")) return;
      expect(treeAfter(git, sides[0], diff)).toBe(
        git(["rev-parse", `${sides[1]}^{tree}`])
          .toString()
          .trim(),
      );
    }),
    { seed: SEED, numRuns: 100 },
  );
});

const MUTATIONS = [
  (lines, at) => lines.toSpliced(at, 1),
  (lines, at) => lines.toSpliced(at, 0, lines[at]),
  (lines, at) => [...lines.slice(0, at), ""],
  (lines, at, other) => lines.with(at, lines[other % lines.length]).with(other % lines.length, lines[at]),
  (lines, at, other) => lines.toSpliced(at, 0, ["+x", "-x", " x", "", "x", "--- a/a", "-- "][other % 7]),
  (lines, at, other) => lines.with(at, "+- @\\"[other % 5] + lines[at].slice(1)),
  (lines, at, other) => lines.with(at, lines[at].replace(/\d/, other % 10)),
  (lines, at, other) => lines.with(at, [...lines[at]].toSpliced(other % (lines[at].length + 1), 1).join("")),
];
const mutation = fc.tuple(fc.constantFrom(...MUTATIONS), fc.nat(), fc.nat());

function mutate(text, mutations) {
  const apply = (lines, [change, at, other]) => (lines.length > 0 ? change(lines, at % lines.length, other) : lines);
  return Buffer.from(mutations.reduce(apply, text.toString("latin1").split("\n")).join("\n"), "latin1");
}

function sampleDiffs(git) {
  const diffs = fc.sample(pairOfTrees, { seed: SEED, numRuns: 25 });
  return diffs.map((trees) => git(["diff", "-M", ...commitPair(git, trees)])).filter(({ length }) => length > 0);
}

test("a mutated diff is refused, or read as git apply reads it", () => {
  const cwd = createRepository({}).path;
  const outcomes = { refused: 0, read: 0 };
  fc.assert(
    fc.property(
      fc.constantFrom(...sampleDiffs(gitIn(cwd))),
      fc.array(mutation, { minLength: 1, maxLength: 2 }),
      (text, mutations) => {
        const mutated = mutate(text, mutations);
        const diff = parseDiff(mutated);
        outcomes["error" in diff ? "refused" : "read"] += 1;
        if ("error" in diff) return;
        // git calls a diff corrupt if an editor has dropped its last newline.
        const whole = mutated.at(-1) === 10 ? mutated : Buffer.concat([mutated, Buffer.from("\n")]);
        const { stdout } = spawnSync("git", ["apply", "--numstat", "-z"], { cwd, input: whole });
        expect(countsOf(diff), mutated.toString()).toEqual(countsIn(stdout));
      },
    ),
    { seed: SEED, numRuns: 2500 },
  );
  expect(Math.min(outcomes.refused, outcomes.read)).toBeGreaterThan(100);
});

test("no input makes the parser throw, and a refusal names a line that exists", () => {
  const diffs = fc.constantFrom(...sampleDiffs(gitIn(createRepository({}).path)));
  const mangled = fc.tuple(diffs, fc.array(mutation)).map(([text, mutations]) => mutate(text, mutations));
  fc.assert(
    fc.property(fc.oneof(mangled, fc.uint8Array()), (bytes) => {
      const diff = parseDiff(bytes);
      if ("error" in diff) expect(diff.error.line).toBeLessThanOrEqual(bytes.filter((byte) => byte === 10).length + 1);
      else expect(diff.cleanPatches().flatMap(({ bytes }) => countsOf(read(bytes)))).toEqual(countsOf(diff));
    }),
    { seed: SEED, numRuns: 3000 },
  );
});
