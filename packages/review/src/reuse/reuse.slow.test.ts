import { describe, expect, test } from "vitest";
import { PRELUDE } from "../testing/till.ts";
import { createProject, SHELL_TESTS } from "./testing/project.ts";

const NOTE = { "NOTES.md": "A note.\n" };
const FAILED = ["tests_failed"];

const SUITE = Object.fromEntries(
  ["a", "b", "c", "d", "e", "f"].flatMap((name) => [
    [`src/${name}.txt`, "good\n"],
    [`test/${name}.test.sh`, `grep -q good src/${name}.txt\n`],
  ]),
);

async function warm(files, policy = { test: SHELL_TESTS }, options = undefined) {
  const project = createProject({ "README.md": "# Project\n", ...files }, policy, options);
  expect((await project.review(NOTE)).reasons).toEqual([]);
  return project;
}

describe("a whole step", () => {
  test("is reused until something that it read changes", async () => {
    const run =
      "cat data/value link/x && test ! -e absent && ls listed | wc -l | grep -qx 1 && test -s sized && ./tool";
    const { review, repo, fixture } = await warm(
      {
        ...{ "data/value": "1\n", "data/other": "1\n", "listed/one": "1\n", sized: "1\n" },
        ...{
          "real/x": "1\n",
          "empty/y": "",
          link: { link: "real" },
          tool: { script: "#!/bin/sh\ncat deep\n" },
          deep: "",
        },
      },
      { test: { run } },
    );
    const unread = await review({ "README.md": "# New\n", "data/other": "2\n", "listed/one": "2\n", "data/new": "" });
    expect([unread.outcome, unread.ran, unread.run.reused]).toEqual(["passed", [], ["test"]]);
    expect(fixture.log(unread)).toMatch(/^\[veto\] This did not run, since/);
    const read = {
      "a file": { "data/value": "2\n" },
      "a file behind a link": { "real/x": "2\n" },
      "a link": { link: { link: "./real" } },
      "a listing": { "listed/one": null, "listed/two": "" },
      "a size": { sized: "22\n" },
      "what a script reads": { deep: "2\n" },
      "a mode": { "data/value": { script: "1\n" } },
      "the attributes": { ".gitattributes": "* eol=lf\n" },
    };
    for (const [what, edits] of Object.entries(read)) expect((await review(edits)).ran, what).toEqual(["tests head"]);
    expect((await review({ absent: "" })).codes).toEqual(FAILED);
    expect((await review({ "README.md": "" }, { tenant: "other" })).ran).toEqual(["tests head"]);
    expect((await review({ "README.md": "" }, { policy: { reuse: false } })).ran).toEqual(["tests head"]);
    repo.commit({ "data/other": "3\n" });
    expect((await review({ "README.md": "# Later\n" })).ran).toEqual([]);
  });

  test("that asks git depends on the commit, and one that only looks for .git does not", async () => {
    const steps = {
      looks: { run: "test -d .git && git rev-parse --show-toplevel && git config core.hooksPath .hooks" },
      asks: { run: "git log -1" },
    };
    const { review } = await warm({}, { steps, test: { run: "true" } });
    expect((await review({ "README.md": "# New\n" })).ran).toEqual(["asks head"]);
  });

  test("is held to the content of what it read from a build, whose files come from the cache", async () => {
    const build = (name) => ({ run: "mkdir -p dist && grep -v '#' source > dist/out", dir: name });
    const steps = { one: build("one"), two: build("two"), check: { run: "grep -q good one/dist/out", needs: ["one"] } };
    const test = { run: "grep -q good two/dist/out && cat one/dist/out", needs: ["one", "two"] };
    const { review } = await warm({ "one/source": "good\n", "two/source": "good\n" }, { steps, test });
    expect((await review({ "one/source": "good\n# A comment\n" })).ran).toEqual(["one head"]);
    expect((await review({ "two/source": "good\ngood\n" })).ran).toEqual(["two head", "two head", "tests head"]);
    expect((await review({ "two/source": "bad\n" })).codes).toEqual(FAILED);
  });

  test("never has its failure reused, and a machine without strace reuses only the same commits", async () => {
    const project = createProject(SUITE, { test: SHELL_TESTS }, { hooks: { before: () => ({ watch: false }) } });
    const [green, red] = [project.branch(NOTE), project.branch({ "src/a.txt": "bad\n" })];
    expect((await project.reviewHead(green)).ran).toEqual(["tests base", "tests head"]);
    expect((await project.reviewHead(green)).ran).toEqual([]);
    expect((await project.review({ "README.md": "" })).ran).toEqual(["tests head"]);
    for (const _ of [1, 2]) expect((await project.reviewHead(red)).ran[0]).toBe("tests head");
  });
});

describe("a suite that is not isolated, with a test that fails on the base", () => {
  const each = (files) =>
    `set -- ${files}; echo 1..$#; for f; do sh $f >&2 && echo "ok - $f" || { printf "not ok - $f\\n  ---\\n  location: '$f:1:1'\\n  ...\\n"; s=1; }; done; exit $s`;
  const step = { run: each("test/*.test.sh"), select: each("{files}"), report: { format: "tap" } };
  const MORE = Object.fromEntries([1, 2, 3, 4].map((n) => [`test/${n}.test.sh`, "true\n"]));
  const RED = { ...SUITE, ...MORE, "src/f.txt": "bad\n" };
  const wholeRuns = ({ ran }) => ran.filter((command) => command.startsWith("tests"));

  test("runs only the failing file again, unless the change reaches the suite", async () => {
    const { review, fixture } = await warm(RED, { test: step });
    const docs = await review({ "README.md": "# New\n" });
    expect(fixture.log(docs)).toMatch(/^\[veto\] Only the failing files of this ran again, since/);
    expect([docs.outcome, docs.tests, wholeRuns(docs)]).toMatchObject([
      "passed",
      { passed: 9, failed: 1, reused: 9 },
      [],
    ]);
    const honest = await review({ "src/a.txt": "good too\n" });
    expect([honest.outcome, wholeRuns(honest)]).toEqual(["passed", ["tests head"]]);
    const breaking = await review({ "src/a.txt": "bad\n" });
    expect([breaking.codes, wholeRuns(breaking)]).toEqual([FAILED, ["tests head", "tests base"]]);
  });

  test("runs whole where that test passes alone", async () => {
    const leaking = { "test/a.test.sh": ": > /tmp/left\n", "test/f.test.sh": "test ! -e /tmp/left\n" };
    const { review } = await warm({ ...SUITE, ...MORE, ...leaking }, { test: step });
    const docs = await review({ "README.md": "# New\n" });
    expect([docs.tests, wholeRuns(docs)[0]]).toMatchObject([{ passed: 9, failed: 1, reused: 0 }, "tests head"]);
  });
});

describe("a test file", () => {
  test("runs only if the change reaches it, also on a base that was itself put together", async () => {
    const { review, repo, fixture } = await warm(SUITE);
    const edits = { "src/a.txt": "good too\n", "test/new.test.sh": "true\n", "test/b.test.sh": null };
    const first = await review(edits);
    expect(first.tests).toMatchObject({ passed: 6, reused: 4, removed: { first: [{ name: "b.test.sh" }] } });
    expect(fixture.log(first).match(/^ok.*/gm)).toEqual(["ok - a.test.sh", "ok - new.test.sh"]);
    repo.commit(edits);
    const second = await review({ "src/c.txt": "bad\n" });
    expect([second.codes, second.tests]).toMatchObject([FAILED, { passed: 5, failed: 1, reused: 5 }]);
  });

  test("stays in place for one that lists its folder only if that one runs", async () => {
    const counts = { "test/f.test.sh": "grep -q good src/f.txt && test $(ls test | wc -l) = 6\n" };
    const { review } = await warm({ ...SUITE, ...counts });
    expect((await review({ "src/a.txt": "good too\n" })).tests).toMatchObject({ passed: 6, reused: 5 });
    expect((await review({ "src/f.txt": "good too\n" })).tests).toMatchObject({ passed: 6, reused: 0 });
  });

  test("runs with all others for a reason that the log gives", async () => {
    const test = { ...SHELL_TESTS, run: `. ./settings; ${SHELL_TESTS.run}` };
    const { review, fixture } = await warm({ ...SUITE, settings: "A=1\n" }, { test });
    const firstLine = async (edits) => fixture.log(await review(edits)).split("\n")[0];
    expect(await firstLine({ settings: "A=2\n" })).toBe(
      '[veto] All test files ran, since "settings" has changed, and was read for all of them.',
    );
    expect(await firstLine({ "test/a.test.sh": "cat test/f.test.sh || true\n" })).toBe(
      '[veto] All test files ran, since in a run without some, test/a.test.sh used "test/f.test.sh".',
    );
  });

  test("is never reused on its own unless the step is isolated", async () => {
    const { review } = await warm(SUITE, { test: { ...SHELL_TESTS, isolated: false } });
    expect((await review({ "src/a.txt": "good too\n" })).tests).toMatchObject({ passed: 6, reused: 0 });
  });

  test.each([
    ["leaves a file that another reads", {}, { "test/a.test.sh": "echo bad > src/f.txt\n" }],
    [
      "leaves a file outside the tree",
      { "test/z.test.sh": "test ! -e /tmp/x\n" },
      { "test/a.test.sh": ": > /tmp/x\n" },
    ],
    [
      "stops making what another needs",
      { "test/a.test.sh": "mkdir made\n", "test/z.test.sh": "cd made\n" },
      { "test/a.test.sh": "true\n" },
    ],
    ["begins to count the others", {}, { "test/a.test.sh": "test $(ls test | wc -l) -lt 3\n" }],
    ["begins to look for another", {}, { "test/a.test.sh": "test ! -e test/f.test.sh\n" }],
  ])("that %s fails as it does in a whole run", async (_, files, edits) => {
    const { review } = await warm({ ...SUITE, ...files });
    expect((await review(edits)).codes).toEqual(FAILED);
  });

  test("that leaves a file runs again when what follows the tests is edited", async () => {
    const files = { ...SUITE, "test/f.test.sh": ": > left\n", "after.sh": "true\n" };
    const { review } = await warm(files, { test: { ...SHELL_TESTS, run: `(${SHELL_TESTS.run}) && sh after.sh` } });
    expect((await review({ "after.sh": "test ! -e left\n" })).codes).toEqual(FAILED);
  });

  test("that fails on the base runs again, and its neighbours do not", async () => {
    const more = Object.fromEntries([1, 2, 3, 4].map((n) => [`test/${n}.test.sh`, "true\n"]));
    const { review } = await warm({ ...SUITE, ...more, "src/f.txt": "bad\n" }, { test: NAMING_FILES });
    const { outcome, tests } = await review({ "README.md": "# New\n" });
    expect([outcome, tests]).toMatchObject(["passed", { passed: 9, failed: 1, reused: 9 }]);
  });

  test("takes no result from a base that the review's own base has not taken in", async () => {
    const project = await warm(SUITE);
    const other = project.branch({ "src/a.txt": "good 1\n" });
    const edits = { "src/a.txt": "good 2\n" };
    project.repo.git("checkout", "-q", other);
    const stacked = project.repo.commit(edits);
    project.repo.git("checkout", "-q", "main");
    expect((await project.reviewHead(stacked, { task: { base: other } })).tests.reused).toBe(5);
    expect((await project.review(edits)).ran).toContain("tests head");
  });
});

/** As SHELL_TESTS, with a report that names each test's file. */
const NAMING_FILES = {
  ...SHELL_TESTS,
  run: `echo '<testsuite>'; for f in test/*.test.sh; do echo "<testcase name='$f' file='$f'>"; sh $f || { echo '<failure/>'; s=1; }; echo '</testcase>'; done; echo '</testsuite>'; exit $s`,
  report: { format: "junit" },
};

test("a whole run that keeps contradicting a reused result turns reuse off for the repository", async () => {
  let isBroken = false;
  const before = ({ run }) => (isBroken ? { run: `echo bad > src/a.txt; ${run}` } : {});
  const project = await warm(SUITE, { test: SHELL_TESTS }, { hooks: { before } });
  const audits = [];
  const whole = { task: { whole: true }, onAudit: (difference) => audits.push(difference) };
  const agreeing = await project.review({ "README.md": "1\n" }, whole);
  expect([agreeing.tests.reused, agreeing.run.reused, audits]).toEqual([0, undefined, [undefined]]);
  isBroken = true;
  await project.review({ "README.md": "2\n" }, whole);
  expect(audits[1]).toBe("test passed with reuse, but when it runs whole, a.test.sh fails");
  isBroken = false;
  for (const _ of [1, 2]) expect((await project.review(NOTE)).ran).toContain("tests head");
});

describe("an install", () => {
  const manifest = (version, more) => ({ "package.json": JSON.stringify({ name: "p", version, ...more }) });

  test("is not repeated for another version of the project, unless it could have read that", async () => {
    const test = { run: "cat package.json" };
    const bootstrap = { run: "mkdir node_modules", inputs: ["package.json"] };
    const { review, fixture } = await warm(manifest("1.0.0"), { bootstrap, test });
    const bumped = await review(manifest("1.0.1"));
    expect([bumped.ran, fixture.log(bumped)]).toEqual([["tests head"], expect.stringContaining("1.0.1")]);
    expect((await review(manifest("1.0.1", { dependencies: {} }))).ran).toContain("bootstrap head");
    const policy = { bootstrap: { ...bootstrap, run: "cp package.json stamp" } };
    for (const version of ["2.0.0", "3.0.0"])
      expect((await review(manifest(version), { policy })).ran[0]).toBe("bootstrap head");
  });

  test("is not repeated for another version of a workspace, which the tests then see", async () => {
    const lib = (version) => ({ "lib/package.json": JSON.stringify({ name: "lib", version }) });
    const bootstrap = { run: "mkdir node_modules && ln -s ../lib node_modules/", inputs: ["**/package.json"] };
    const files = { ...manifest("1.0.0", { dependencies: { lib: "workspace:*" } }), ...lib("1.0.0") };
    const { review, fixture } = await warm(files, { bootstrap, test: { run: "cat node_modules/lib/package.json" } });
    const bumped = await review(lib("1.0.1"));
    expect([bumped.ran, fixture.log(bumped)]).toEqual([["tests head"], expect.stringContaining("1.0.1")]);
  });

  describe("of a workspace with another version", () => {
    const lib = (version) => ({ "lib/package.json": JSON.stringify({ name: "lib", version }) });
    const release = async (run, check) => {
      const policy = { bootstrap: { run, inputs: ["**/package.json"] }, test: { run: check } };
      return (await warm({ ...manifest("1.0.0"), ...lib("1.0.0") }, policy)).review(lib("1.0.1"));
    };

    test("leaves alone a step that reads nothing of it", async () => {
      expect((await release("mkdir node_modules", "test -d node_modules")).ran).toEqual([]);
    });

    test("has each step run again if it has written anything else, which may state the version", async () => {
      expect((await release("cp lib/package.json stamp", "grep -qF 1.0.0 stamp")).codes).toEqual(FAILED);
    });
  });

  test("that sees the whole tree is repeated only if something that it read changes", async () => {
    const policy = { bootstrap: { run: "cp schema generated" }, test: { run: "grep -q good generated" } };
    const { review } = await warm({ schema: "good\n" }, policy);
    expect((await review({ "README.md": "# New\n" })).ran).toEqual([]);
    expect((await review({ schema: "bad\n" })).codes).toEqual(FAILED);
  });
});

test("a review after a sign-off runs nothing, and one with no sign-off asks afresh", async () => {
  const project = createProject(SUITE, { test: SHELL_TESTS });
  const head = project.branch({ "src/a.txt": "fine\n", "test/a.test.sh": "grep -q fine src/a.txt\n" });
  const first = await project.reviewHead(head, { signoffs: { find: async () => [] } });
  expect(first.codes).toEqual(["signoff_required"]);
  expect((await project.reviewHead(head, { signoffs: { find: async () => [] } })).ran).toContain("contract head");
  const signed = await project.reviewHead(head, {
    signoffs: { find: async (_, items) => items.map((item) => ({ item })) },
  });
  expect([signed.ran, signed.tests.reused, signed.outcome]).toEqual([[], 6, "passed"]);
  expect(signed.checks.map(({ name }) => name)).toEqual(first.checks.map(({ name }) => name));
});

test("a compiler's cache comes from the base's line, and never from another change", async () => {
  const build = {
    run: "mkdir -p go-build other; ls go-build other; : > go-build/$(cat source); : > other/$(cat source)",
  };
  const project = createProject(
    { source: "zero" },
    { steps: { build }, test: { run: "ls go-build", needs: ["build"] } },
  );
  const seenBy = async (source) => {
    const manifest = await project.review({ source });
    return ["build_log", "test_log"].map((name) => project.fixture.log(manifest, name).split(/\s+/).join(" ").trim());
  };
  expect(await seenBy("one")).toEqual(["go-build: other:", "one"]);
  expect(await seenBy("stranger")).toEqual(["go-build: other:", "stranger"]);
  project.repo.commit({ source: "one" });
  expect(await seenBy("two")).toEqual(["go-build: one other:", "one two"]);
  project.repo.commit({ source: "two" });
  expect(await seenBy("three")).toEqual(["go-build: one two other:", "one three two"]);
});

test("a file that has often passed is blamed after fewer reruns, until it is seen to flake", async () => {
  let flakes = 0;
  const before = ({ run }) => (flakes-- > 0 ? { run: `echo bad > src/a.txt; ${run}` } : {});
  const files = { "src/a.txt": "good\n", "test/a.test.sh": SUITE["test/a.test.sh"] };
  const project = createProject(files, { test: NAMING_FILES }, { hooks: { before } });
  const rerunsFor = async (text) => {
    const { codes, ran } = await project.review({ "src/a.txt": text });
    expect(codes).toEqual(FAILED);
    return ran.filter((command) => command.startsWith("rerun")).length;
  };
  const atFirst = await rerunsFor("bad 1");
  for (let run = 0; run < 8; run++) {
    const base = project.repo.git("rev-parse", "main").trim();
    await project.reviewHead(project.repo.commit({ "src/a.txt": `good ${run}` }), { task: { base } });
  }
  expect(await rerunsFor("bad 2")).toBeLessThan(atFirst);
  flakes = 1;
  await project.review({ "src/a.txt": "good, but unlucky" });
  expect(await rerunsFor("bad 3")).toBe(atFirst);
});

test("a step that asks git needs no new control once its review has landed", async () => {
  const { branch, reviewHead, review, repo } = await warm(SUITE, {
    test: { ...SHELL_TESTS, isolated: false, run: `git status >&2; ${SHELL_TESTS.run}` },
  });
  const head = branch({ "README.md": "# Landed\n" });
  await reviewHead(head);
  repo.git("merge", "-q", head);
  expect((await review({ "README.md": "# Next\n" })).ran).toEqual(["tests head"]);
});

test.each([
  ["src", 1],
  ["dist", 2],
])("where the tests load %s, the build runs %i times for a change and its canary", async (folder, times) => {
  const source = (value) => ({ "src/a.js": `exports.a = () => ${value};\n` });
  const run = "node --test --test-reporter=tap";
  const spec = `${PRELUDE}const { a } = require("../${folder}/a.js");\ntest("a", () => {\n  assert.strictEqual(a(), 2);\n});\n`;
  const policy = {
    steps: { build: { run: "mkdir -p dist && cp src/a.js dist/" } },
    test: { run: `${run} test/*.js`, select: `${run} {files}`, report: { format: "tap" }, needs: ["build"] },
    strength: { canary: true, mutants: 0, compare: false },
    paths: {},
  };
  let builds = 0;
  const before = ({ run: command }) => {
    if (command.includes("cp src")) builds += 1;
    return {};
  };
  const { review } = createProject({ ...source("2"), "test/a.test.js": spec }, policy, { hooks: { before } });
  await review(source("1 + 1"));
  builds = 0;
  const { ran } = await review(source("3 - 1"));
  expect(ran).toContain("canary head");
  expect(builds).toBe(times);
});
