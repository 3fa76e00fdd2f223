import { flakesToRecord } from "@veto/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hintsInMemory } from "../reuse/testing/project.ts";
import { commandsOf, createChange, createFixture, PLAIN, verdictOf } from "../testing/fixture.ts";
import { judgedPlainly, tap } from "../testing/judged.ts";

const prints = (words) => `printf '${tap(words)}'; exit ${Number(words.includes("!"))}`;
const TESTS = { run: "sh t.sh", report: { format: "tap" }, harness: [] };

/** Each side prints its first words in its first run, and so on, and its last ones from then on. */
function review(base, head, { test, ...more } = {}) {
  const [runs, seen] = [
    { base, head },
    { base: 0, head: 0 },
  ];
  const beforeRun = (label) => {
    const side = label.split(":")[1];
    return { "t.sh": prints(runs[side][seen[side]++] ?? runs[side].at(-1)) };
  };
  return judgedPlainly({ base: { "t.sh": "" }, policy: { test: { ...TESTS, ...test } }, beforeRun, ...more });
}
const count = (ran, side) => ran.filter((label) => label.endsWith(side)).length;

test("blame takes six failures on the change and five passes on the base", async () => {
  const { codes, ran, checks } = await review(["a b"], ["a !b"]);
  expect([codes, count(ran, "head"), count(ran, "base")]).toEqual([["tests_failed"], 6, 5]);
  expect(checks.find(({ name }) => name === "tests").message).toContain(
    "5 more times on the change, and 4 on the base",
  );
});

test("neither a short rerun_s nor a SyntaxError that a test throws cuts the series short", async () => {
  const throws = "echo 'SyntaxError: Invalid regular expression in a.js'; exit 1";
  const policy = { test: { run: "sh t.sh", rerun_s: 0.001 } };
  const { codes, ran } = await judgedPlainly({
    base: { "t.sh": "" },
    head: { "t.sh": throws, "a.js": "f();\n" },
    policy,
  });
  expect([codes, count(ran, "head"), count(ran, "base")]).toEqual([["tests_failed"], 6, 5]);
});

test.each([
  ["a compiler's error", "a.ts(1,1): error TS2322: no", "f();\n"],
  ["a SyntaxError in a file that does not parse", "a.js:1 SyntaxError: Unexpected token", "f(;\n"],
])("%s takes one pair of runs", async (_, says, text) => {
  const head = { "t.sh": `echo '${says}'; exit 1`, "a.js": text };
  const { codes, ran } = await judgedPlainly({ base: { "t.sh": "" }, head, policy: { test: { run: "sh t.sh" } } });
  expect([codes, ran]).toEqual([["tests_failed"], ["tests:head", "tests:base", "rerun:head"]]);
});

test("a failure that there was no time to confirm is neither blamed nor let through", async () => {
  const now = performance.now.bind(performance);
  let late = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + late);
  onTestFinished(() => clock.mockRestore());
  const onCommand = (step) => {
    if (step === "rerun") late = 61_000;
  };
  const { task } = createChange({ answer: "41\n" });
  const policy = { test: { run: "grep -qx 42 answer", rerun_s: 1 } };
  const manifest = await createFixture().review({ ...task, policy }, { onCommand });
  expect(verdictOf(manifest)).toEqual(["inconclusive", "failure_unconfirmed"]);
});

test("a lone time-out is a warning, and a second one is instability", async () => {
  const hangingIn = (...runs) => {
    let run = 0;
    const beforeRun = (label) => ({ "t.sh": label.endsWith("head") && runs.includes(++run) ? "sleep 60" : "" });
    return judgedPlainly({ base: { "t.sh": "" }, policy: { test: { run: "sh t.sh", timeout_s: 2 } }, beforeRun });
  };
  expect(await hangingIn(1)).toMatchObject({ codes: [], warned: ["tests_flaky"] });
  expect((await hangingIn(1, 3)).codes).toEqual(["tests_unstable"]);
});

test("a base that was red in an earlier review excuses nothing in a later one", async () => {
  const tests = (last) => ({ "t.sh": prints(`a b c d e f g h i ${last}`) });
  let isDown = true;
  const before = async (_, sandbox) => {
    if (isDown) await sandbox.write("t.sh", { bytes: Buffer.from(tests("!x")["t.sh"]), executable: false });
  };
  const { repo, task } = createChange({ "notes.md": "" }, tests("x"));
  const { review } = createFixture({ hooks: { before } });
  const policy = { ...PLAIN, test: TESTS };
  expect(verdictOf(await review({ ...task, policy }))).toEqual(["passed"]);
  isDown = false;
  const regression = await review({ ...task, head: repo.branch("regression", tests("!x")), policy });
  expect(verdictOf(regression)).toEqual(["rejected", "tests_failed"]);
});

test("a flake is recorded only from a base that has landed", async () => {
  const { repo, task } = createChange({ "notes.md": "" }, { "t.sh": "" });
  const lower = repo.branch("lower", { "lower.md": "" });
  const flakesOn = async (base) => {
    const runs = ["a !b", "a b", "a b", "a !b"];
    const before = (_, sandbox) =>
      sandbox.write("t.sh", { bytes: Buffer.from(prints(runs.shift() ?? "a b")), executable: false });
    const manifest = await createFixture({ hooks: { before } }).review({
      ...task,
      base,
      policy: { ...PLAIN, test: TESTS },
    });
    expect(manifest.tests.flaky.first).toMatchObject([{ name: "b", side: "base" }]);
    return flakesToRecord(manifest);
  };
  expect([await flakesOn(repo.base), await flakesOn(lower)]).toEqual([["b"], []]);
});

test("a failure is shown before its control and its reruns, and withdrawn once they are over", async () => {
  const events = [];
  const onCommand = (step, side) => events.push(`${step}:${side}`);
  const base = { "t.sh": prints("a") };
  const onUnconfirmed = (failure) => events.push(failure);
  await judgedPlainly({ base, head: { "t.sh": prints("a !b") }, policy: { test: TESTS }, onCommand, onUnconfirmed });
  expect(events).toEqual(["tests:head", "1 test fails: b", "tests:base", "rerun:head", "rerun:head", undefined]);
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

test("a new test that flakes is unstable", async () => {
  expect((await review(["a"], ["a !b", "a b"])).codes).toEqual(["tests_unstable"]);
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
    ...PLAIN,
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
    expect(commands.slice(2)).toEqual(Array(9).fill(expect.stringMatching(/ sh run\.sh 'test\/a'$/)));
  });

  test("a test that the change breaks only among the others is still blamed", async () => {
    expect((await judgedPlainly({ base, head: { code: "touch litter" }, policy })).codes).toEqual(["tests_failed"]);
  });
});

describe("an old failure", () => {
  const NINE = "a b c d e f g h i";
  const failing = (message) => `printf '${tap(`${NINE} !x`)}  ---\\n  message: ${message}\\n  ...\\n'; exit 1`;
  const byScript = (base, head, run = "sh t.sh", files = {}) =>
    judgedPlainly({
      base: { "t.sh": base, ...files },
      head: { "t.sh": head },
      policy: { test: { ...TESTS, run } },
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
  const [policy, hints] = [{ ...PLAIN, test: TESTS }, hintsInMemory()];
  const land = async (script) => {
    const base = repo.git("rev-parse", "main").trim();
    const head = repo.commit({ "t.sh": prints(script) });
    return commandsOf(await review({ ...task, base, head, policy }, { hints }));
  };
  await review({ ...task, policy }, { hints });
  // Squashed, so only the tree is the same.
  repo.commit({ "t.sh": prints("a b") });
  expect(await land("a b c")).toEqual(["tests head"]);
  expect(await land("a b c !d")).toEqual(["tests head", "tests base", "rerun head", "rerun head"]);
  expect(await land("a b c d")).toEqual(["tests head", "tests base", "tests base"]);
});
