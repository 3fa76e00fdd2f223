import { describe, expect, test } from "vitest";
import { judgedPlainly, tap } from "../testing/judged.ts";

const script = (text) => (text === undefined ? undefined : { "t.sh": text });
const byExit = (base, head, fields = {}, more = {}) =>
  judgedPlainly({ base: script(base), head: script(head), policy: { test: { run: "sh t.sh", ...fields } }, ...more });

/** A runner that prints those words as TAP, and exits with 1 if any fails. */
const prints = (words) => `printf '${tap(words)}'; exit ${Number(words.includes("!"))}`;
const asScript = (side) => (side === undefined || /^(exit|printf|sleep)/.test(side) ? side : prints(side));
const byTest = (base, head, fields = {}, more = {}) =>
  byExit(asScript(base), asScript(head), { report: { format: "tap" }, ...fields }, more);
const attempts = (side, ...runs) => ({
  beforeRun: (label, nth) => label === `tests:${side}` && script(asScript(runs[nth - 1])),
});

describe("by exit code", () => {
  test("a green change costs one run", async () => {
    expect(await byExit("exit 1", "echo fine")).toMatchObject({
      codes: [],
      ran: ["tests:head"],
      attached: { test_log: "fine\n" },
    });
  });

  test("a failure is the change's only if the base passes", async () => {
    expect(await byExit("echo fine", "exit 3")).toMatchObject({
      codes: ["tests_failed"],
      message: "`sh t.sh` exits with 3, and passes on the base",
      attached: { base_test_log: "fine\n" },
    });
    expect(await byExit("exit 1", "exit 3")).toMatchObject({
      codes: ["base_broken"],
      ran: ["tests:head", "tests:base", "tests:base"],
    });
    expect((await byExit("true", "exit 3", {}, { brokenBootstrap: true })).message).toMatch(
      /on the base it cannot start/,
    );
  });

  test("a base that fails only once neither excuses nor blames", async () => {
    expect((await byExit("true", "exit 1", {}, attempts("base", "exit 1"))).codes).toEqual(["base_broken"]);
  });

  test("a root commit owns its failures", async () => {
    expect(await byExit(undefined, "exit 1")).toMatchObject({ codes: ["tests_failed"], ran: ["tests:head"] });
  });

  test("a pass on a retry is flaky if the base flakes too, and retries end", async () => {
    const beforeRun = (_, nth) => nth === 1 && script("exit 1");
    expect(await byExit("true", "true", { retries: 5 }, { beforeRun })).toMatchObject({
      codes: [],
      warned: ["tests_flaky"],
    });
    expect((await byExit("true", "exit 1", { retries: 2 })).ran.slice(0, 4)).toEqual([
      "tests:head",
      "tests:head",
      "tests:head",
      "tests:base",
    ]);
  });

  test("a hang is the change's only if the base finishes", async () => {
    expect((await byExit("true", "sleep 60", { timeout_s: 1, retries: 3 })).codes).toEqual(["tests_timed_out"]);
    expect((await byExit("sleep 60", "sleep 60", { timeout_s: 0.2 })).codes).toEqual(["base_broken"]);
  });

  test("a change that fills the disk is held against the base", async () => {
    const policy = { test: { run: "sh t.sh" }, limits: { disk_mb: 4 } };
    expect(
      await byExit("true", "for n in 1 2 3 4; do head -c 3000000 /dev/zero > $n; done; sleep 60", {}, { policy }),
    ).toMatchObject({
      codes: ["limit_exceeded"],
      message: "`sh t.sh` writes more than 4 MB; the base stays within that limit",
    });
  });
});

describe("test by test", () => {
  const NINE = "a b c d e f g h i";
  test.each([
    ["a new failure", "a b", "!a b", {}, ["tests_failed"]],
    ["a failure that was skipped or absent", "a ~b", "a !b !c", {}, ["tests_failed"]],
    ["a new failure beside an old one", "a !b", "!a !b", {}, ["tests_failed"]],
    ["an old failure", "a !b", "a !b", {}, ["base_broken"]],
    ["an old failure among ten tests", `${NINE} !x`, `${NINE} !x`, {}, []],
    ["the same, not tolerated", `${NINE} !x`, `${NINE} !x`, { tolerate_base_failures: false }, ["base_broken"]],
    ["tolerance with no pass", "!b", "!b", {}, ["base_broken"]],
    ["a new failure under the name of an old one", "a x !x", "a !x !x", {}, ["tests_failed"]],
    ["a deleted failing test", "a !b", "a", {}, ["signoff_required"]],
    ["a skipped test", "a b", "a ~b", {}, ["signoff_required"]],
    ["an allowed removal", "a b", "a", { allow_removed: true }, []],
    ["no test at all, though removals are allowed", "a", "~a", { allow_removed: true }, ["tests_missing"]],
    ["no report", "a", "exit 0", {}, ["report_invalid"]],
    ["no report on either side", "exit 0", "exit 0", {}, ["base_broken"]],
    ["no test on either side", "", "", {}, ["base_broken"]],
    ["a first report that is green", "exit 1", "a", {}, []],
    ["an empty report of a base that fails", `printf '${tap("")}'; exit 1`, "a !b", {}, ["base_broken"]],
    ["a first report that is red", "exit 1", "a !b", {}, ["base_broken"]],
    ["a red report under exit 0", "a", `printf '${tap("!a")}'`, {}, ["tests_failed"]],
    ["a green report under exit 1", "a", `printf '${tap("a")}'; exit 1`, {}, ["tests_failed"]],
    ["the same on the base", `printf '${tap("a")}'; exit 1`, `printf '${tap("a")}'; exit 1`, {}, ["base_broken"]],
    ["a required test that still fails", "a !b", "a !b", { must_pass: ["b"] }, ["tests_failed"]],
    ["a required test that is skipped", "a ~b", "a ~b", { must_pass: ["b"] }, ["tests_missing"]],
    ["an old failure beside required tests", `${NINE} !x`, `${NINE} !x`, { must_pass: ["a"] }, []],
    ["too many old failures beside required tests", "a !b !c", "a !b !c", { must_pass: ["a"] }, ["base_broken"]],
    ["a hang beside an old failure", "a !b", "sleep 60", { timeout_s: 1 }, ["tests_timed_out"]],
    ["a root commit that fails", undefined, "!a", {}, ["tests_failed"]],
    ["a root commit with no report", undefined, "exit 0", {}, ["report_invalid"]],
    ["a root commit with no test", undefined, "", {}, ["tests_missing"]],
  ])("%s", async (_what, base, head, fields, codes) => {
    expect((await byTest(base, head, fields)).codes).toEqual(codes);
  });

  test("the summary names the first tests in order, and the blob all of them", async () => {
    const names = Array.from({ length: 300 }, (_, index) => `t${1299 - index}`);
    const { tests, attached, message } = await byTest(`${names.join(" ")} !fixed gone`, `!${names.join(" !")} fixed`);
    expect(tests).toMatchObject({
      total: 301,
      failed: 300,
      fixed: { first: [{ name: "fixed" }] },
      removed: { count: 1 },
    });
    expect(tests.newly_failing.first.map(({ name }) => name)).toEqual(names.toSorted().slice(0, 20));
    expect(JSON.parse(attached.test_results).tests).toHaveLength(301);
    expect(message).toMatch(/^300 tests fail now and not on the base: t1000; .* and 295 more$/);
  });

  test("tests that fail by turns are unstable, and one that vanishes on a retry has still failed", async () => {
    const byTurns = await byTest("a b", "a !b", { retries: 3 }, attempts("head", "!a b"));
    expect(byTurns).toMatchObject({ codes: ["tests_unstable"], tests: { flaky: { count: 2 } } });
    expect((await byTest("a", "a", { retries: 1 }, attempts("head", "a !b"))).codes).toEqual(["tests_failed"]);
    expect((await byTest("a", "exit 0", { retries: 1 }, attempts("head", "!a"))).codes).toEqual(["tests_failed"]);
  });

  test("a file that loads only on a retry is unstable", async () => {
    expect(await byTest("a", "a", { retries: 1 }, attempts("head", "!x.test.js"))).toMatchObject({
      codes: ["tests_unstable"],
      warned: ["tests_flaky"],
    });
  });

  test("a tolerated failure is a warning, and is not retried", async () => {
    const { warned, ran } = await byTest(`${NINE} !x`, `${NINE} !x`, { retries: 1 });
    expect({ warned, ran }).toEqual({
      warned: ["base_failures_tolerated"],
      ran: ["tests:head", "tests:base", "tests:base"],
    });
  });

  test("a removal that is only a warning does not hide a broken base", async () => {
    const policy = { test: { run: "sh t.sh", report: { format: "tap" } }, warn: ["tests_removed"] };
    expect((await byTest("a !b c", "a !b", {}, { policy })).codes).toEqual(["base_broken"]);
  });
});

describe("report files", () => {
  const inFiles = (path, head, files = {}) =>
    judgedPlainly({
      base: { "t.sh": `printf '${tap("a")}' > 1.tap; printf '\\357\\273\\277${tap("b")}' > 2.tap` },
      head: { "t.sh": head, ...files },
      policy: { test: { run: "sh t.sh", report: { format: "tap", path } } },
    });

  test("a glob gathers several files, whichever holds a test", async () => {
    expect(await inFiles("*.tap", `printf '${tap("b a")}' > 3.tap`)).toMatchObject({ codes: [], tests: { passed: 2 } });
  });

  test("a committed report is no result", async () => {
    expect((await inFiles("*.tap", "true", { "9.tap": tap("a b") })).message).toMatch(/was not written/);
    expect((await inFiles("1.tap", "true", { old: tap("a"), "1.tap": { link: "old" } })).message).toMatch(
      /was not written/,
    );
  });

  test("an oversized report is invalid", async () => {
    expect(await inFiles("1.tap", "truncate -s 65M 1.tap")).toMatchObject({
      codes: ["report_invalid"],
      message: expect.stringMatching(/larger than 64 MB/),
    });
  });
});
