import { describe, expect, test } from "vitest";
import { commandsOf, createChange, createFixture, verdictOf } from "../testing/fixture.ts";
import { judged, tap } from "../testing/judged.ts";

const prints = (words) => `printf '${tap(words)}'; exit ${Number(words.includes("!"))}`;
const TESTS = { run: "sh t.sh", report: { format: "tap" }, harness: [] };

/** Each side prints its first words in its first run, and so on, and its last ones from then on. */
function review(base, head, { version = 2, test, ...more } = {}) {
  const [runs, seen] = [
    { base, head },
    { base: 0, head: 0 },
  ];
  const beforeRun = (label) => {
    const side = label.split(":")[1];
    return { "t.sh": prints(runs[side][seen[side]++] ?? runs[side].at(-1)) };
  };
  return judged({ base: { "t.sh": "" }, policy: { version, test: { ...TESTS, ...test } }, beforeRun, ...more });
}
const count = (ran, side) => ran.filter((label) => label.endsWith(side)).length;

test("blame takes six failures on the change and five passes on the base", async () => {
  const { codes, ran, checks } = await review(["a b"], ["a !b"]);
  expect([codes, count(ran, "head"), count(ran, "base")]).toEqual([["tests_failed"], 6, 5]);
  expect(checks.find(({ name }) => name === "tests").message).toContain(
    "5 more times on the change, and 4 on the base",
  );
});

test("slow reruns stop after one pair", async () => {
  const { codes, ran } = await review(["a b"], ["a !b"], { test: { rerun_s: 0.001 } });
  expect([codes, ran]).toEqual([["tests_failed"], ["tests:head", "tests:base", "rerun:head"]]);
});

test("a test that flakes on the base too is a warning that names that side", async () => {
  const { codes, warned, tests } = await review(["a b", "a b", "a !b"], ["a !b", "a b"]);
  expect({ codes, warned }).toEqual({ codes: [], warned: ["tests_flaky"] });
  expect(tests).toMatchObject({ failed: 0, flaky: { first: [{ name: "b", side: "base" }] } });
});

test("a flaky test that never passes on the change is neither blamed nor let through", async () => {
  expect((await review(["a b", "a !b"], ["a !b"])).codes).toEqual(["base_broken"]);
});

test("a steady test that the change makes flaky is unstable, even behind retries, unless it is known to flake", async () => {
  const unstable = await review(["a b"], ["a !b", "a b"]);
  expect([unstable.codes, count(unstable.ran, "base")]).toEqual([["tests_unstable"], 10]);
  expect(unstable.tests.flaky.first).toMatchObject([{ name: "b", side: "head" }]);
  expect((await review(["a b"], ["a !b", "a b"], { test: { retries: 1 } })).codes).toEqual(["tests_unstable"]);
  expect((await review(["a b"], ["a !b", "a b"], { knownFlakes: async () => ["b"] })).codes).toEqual([]);
});

test("a new test that flakes is unstable, and under the first release's policies it has failed", async () => {
  expect((await review(["a"], ["a !b", "a b"])).codes).toEqual(["tests_unstable"]);
  expect((await review(["a"], ["a !b", "a b"], { version: 1 })).codes).toEqual(["tests_failed"]);
});

test("under the first release's policies only `retries` lets a flake through", async () => {
  expect((await review(["a b"], ["a !b", "a b"], { version: 1 })).codes).toEqual(["base_broken"]);
  expect((await review(["a b"], ["a !b", "a b"], { version: 1, test: { retries: 1 } })).codes).toEqual([]);
});

test("a flake does not hide the suite that it kept from running", async () => {
  expect((await review(["a b c", "a !b"], ["a !b", "a b c"])).codes).toEqual([]);
  expect((await review(["a b c", "a !b", "a b c"], ["a !b", "a b !c"])).codes).toEqual(["tests_failed"]);
});

test("a cached base never blames a change for an outside cause", async () => {
  let isDown = false;
  const { task } = createChange({ answer: "41\n" });
  const fixture = createFixture({ hooks: { before: () => (isDown ? { run: "false" } : {}) } });
  expect(verdictOf(await fixture.review(task))).toEqual(["rejected", "tests_failed"]);
  isDown = true;
  expect(verdictOf(await fixture.review(task))).toEqual(["inconclusive", "base_broken"]);
});

describe("with select", () => {
  /** Each file is a test, which passes if it exits with 0. */
  const RUNNER = `echo '<testsuite>'; for file; do
  echo "<testcase name='$file' file='$file'>$(sh $file || echo '<failure/>')</testcase>"; done; echo '</testsuite>'`;
  const base = { "run.sh": RUNNER, code: "", "test/a": "sh code", "test/z": "test ! -e litter" };
  const policy = {
    version: 2,
    test: { run: "sh run.sh test/*", select: "sh run.sh {files}", report: { format: "junit" } },
  };

  test("only the failing files run again", async () => {
    const commands = [];
    const { task } = createChange({ code: "false" }, base);
    const manifest = await createFixture({ hooks: { after: ({ run }) => commands.push(run) } }).review({
      ...task,
      policy,
    });
    expect(verdictOf(manifest)).toEqual(["rejected", "tests_failed"]);
    expect(commands.slice(2)).toEqual(Array(9).fill("sh run.sh 'test/a'"));
  });

  test("a test that the change breaks only among the others is still blamed", async () => {
    expect((await judged({ base, head: { code: "touch litter" }, policy })).codes).toEqual(["tests_failed"]);
  });
});

describe("an old failure under version 2", () => {
  const NINE = "a b c d e f g h i";
  const failing = (message) => `printf '${tap(`${NINE} !x`)}  ---\\n  message: ${message}\\n  ...\\n'; exit 1`;
  const byScript = (base, head, run = "sh t.sh", files = {}) =>
    judged({
      base: { "t.sh": base, ...files },
      head: { "t.sh": head },
      policy: { version: 2, test: { ...TESTS, run } },
    });

  test("is tolerated if it is alike on both sides, and at most 1 test in 10", async () => {
    expect(await byScript(failing("at 10:00:01"), failing("at 10:00:02"))).toMatchObject({
      codes: [],
      warned: ["base_failures_tolerated"],
    });
    expect((await byScript(failing("got 1"), failing("got 2"))).message).toMatch(/alters how x fails/);
    expect((await byScript(prints("a !x"), prints("a !x"))).message).toMatch(/more than 1 test in 10/);
  });

  test("is not tolerated beside a new unhandled error, or where it keeps anything from running", async () => {
    const same = failing("m");
    expect((await byScript(same, `echo Unhandled Rejection >&2; ${same}`)).message).toMatch(/unhandled error/);
    const later = { "e2e/mail.test.js": 'test("writes the mail", () => assert.ok(mail()));' };
    expect((await byScript(same, same, "sh t.sh && node --test e2e", later)).message).toMatch(
      /e2e\/mail.test.js from running/,
    );
    expect((await byScript(same, same, "sh t.sh mocha && eslint .")).message).toMatch(/the rest of the command/);
  });

  test("that hid another is not blamed on the change that fixes it", async () => {
    const later = { "e2e/mail.test.js": 'test("mail", () => assert.ok(mail()));' };
    expect((await byScript(prints("a !x"), prints("a x !mail"), "sh t.sh", later)).codes).toEqual(["base_broken"]);
  });
});

test("a green review is the control of the next one once it has landed, and a red one is none", async () => {
  const { repo, task } = createChange({ "t.sh": prints("a b") }, { "t.sh": prints("a") });
  const { review } = createFixture();
  const policy = { test: { ...TESTS, rerun_s: 0.001 } };
  const land = async (script) => {
    const base = repo.git("rev-parse", "main").trim();
    const head = repo.commit({ "t.sh": prints(script) });
    return commandsOf(await review({ ...task, base, head, policy }));
  };
  await review({ ...task, policy });
  // Squashed, so only the tree is the same.
  repo.commit({ "t.sh": prints("a b") });
  expect(await land("a b c")).toEqual(["tests head"]);
  expect(await land("a b !c")).toEqual(["tests head", "tests base", "rerun head"]);
  expect(await land("a b c")).toEqual(["tests head", "tests base", "tests base"]);
});
