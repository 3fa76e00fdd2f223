import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { scratchFolder } from "../../../test/support/scratch.ts";
import { commandsOf, createChange, createFixture, HARMLESS, PLAIN, PROJECT, verdictOf } from "./testing/fixture.ts";

const SANDBOXES = [
  ["overlays", {}],
  ["copies", { overlays: false }],
];

/** Passes only if the tree is the commit's, with nothing missing and nothing more. */
const IS_EXACT =
  "git status --porcelain --ignored > /tmp/s; find . -name .git -prune -o -type d -empty -print >> /tmp/s; cat /tmp/s; test ! -s /tmp/s";

describe.each(SANDBOXES)("with %s", (_, sandboxOptions) => {
  test("a tree that is made from a neighbour is exactly the commit's", async () => {
    const fixture = createFixture({ sandboxOptions });
    const repo = createRepository({ "a/b/c": "c\n", "a/d": "d\n", e: "e\n", link: { link: "a" }, "é ü/\n": "odd\n" });
    const steps = [
      HARMLESS,
      { "a/b/new": "new\n", e: { script: "e\n" } },
      { ".veto-removed.v1": "e\0" },
      { "a/b": null, "é ü": null },
      { a: "now a file\n", link: null, "link/inside": "now a folder\n", e: { link: "/etc" } },
    ];
    for (const edits of steps) {
      const head = repo.commit(edits);
      const manifest = await fixture.review({
        kind: "commit",
        repo: repo.path,
        head,
        policy: { ...PLAIN, test: { run: `git log --format=%H; ${IS_EXACT}` } },
      });
      expect(fixture.log(manifest)).toBe(repo.git("log", "--format=%H"));
      expect(verdictOf(manifest)).toEqual(["passed"]);
    }
    const misses = fixture.lookups.filter((lookup) => lookup === "checkout miss");
    expect(misses).toHaveLength(sandboxOptions.overlays === false ? 3 : 1);
  });

  test("what bootstrap makes from its inputs joins the tree's own folders", async () => {
    const { task } = createChange(HARMLESS, { ...PROJECT, "src/own": "\n", "src/schema": "made\n" });
    const bootstrap = {
      run: "test ! -e answer && git init -q && cp src/schema src/generated && mkdir test && touch test/made",
      inputs: ["src/schema"],
    };
    const run = `test -e src/own && grep -q made src/generated && test $(git rev-parse HEAD) = ${task.head} && test -e test/made`;
    expect(
      verdictOf(await createFixture({ sandboxOptions }).review({ ...task, policy: { bootstrap, test: { run } } })),
    ).toEqual(["passed"]);
  });

  test("a folder that bootstrap makes does not hide the tree's folder of that name", async () => {
    const { task } = createChange(HARMLESS, { ...PROJECT, "src/own": "\n" });
    const policy = {
      bootstrap: { run: "mkdir src && touch src/made", inputs: ["answer"] },
      test: { run: "ls src/own src/made" },
    };
    expect(verdictOf(await createFixture({ sandboxOptions }).review({ ...task, policy }))).toEqual(["passed"]);
  });

  test("no change can alter what a later review sees", async () => {
    const VANDAL =
      "echo evil | tee node_modules/dep answer extra .git/HEAD .git/config; for f in $(find /veto/objects -type f); do rm -f $f; done; true\n";
    const repo = createRepository({
      ".veto.yml": JSON.stringify({
        ...PLAIN,
        bootstrap: { run: "sh install.sh", inputs: ["install.sh"] },
        test: { run: "sh test.sh", harness: [] },
      }),
      ".gitignore": "node_modules\n",
      "install.sh":
        "mkdir -p node_modules; echo good > node_modules/dep; if [ -e postinstall.sh ]; then sh postinstall.sh; fi\n",
      "test.sh":
        'grep -qx good node_modules/dep && grep -qx 42 answer && git log -p && test -z "$(git status --porcelain)"\n',
      answer: "42\n",
    });
    const fixture = createFixture({ sandboxOptions });
    const review = (name, edits) => fixture.review({ kind: "commit", repo: repo.path, head: repo.branch(name, edits) });
    const beside = await review("beside-the-inputs", { "postinstall.sh": VANDAL });
    expect([beside.outcome, ...commandsOf(beside)]).toEqual(["passed", "bootstrap head", "tests head"]);
    await review("from-the-tests", { "test.sh": VANDAL });
    await review("from-the-install", { "install.sh": `mkdir node_modules; ${VANDAL}` });
    const later = await review("later", HARMLESS);
    expect([later.outcome, ...commandsOf(later)]).toEqual(["passed", "tests head"]);
  });
});

test("no filter, hook or setting of the host or the change is run", async () => {
  const folder = scratchFolder();
  const trap = `touch ${join(folder, "sprung")}; cat`;
  writeFileSync(
    join(folder, "gitconfig"),
    `[core]\nautocrlf = true\n[filter "trap"]\nsmudge = "${trap}"\n[diff "trap"]\ntextconv = "${trap}"\n`,
  );
  const { task } = createChange({
    ".gitattributes": "* filter=trap diff=trap export-ignore\n",
    id: "$Id$\n",
  });
  const fixture = createFixture({
    env: { GIT_CONFIG_GLOBAL: join(folder, "gitconfig"), GIT_DIR: folder, GIT_INDEX_FILE: join(folder, "sprung") },
  });
  const manifest = await fixture.review({
    ...task,
    policy: { patch: { must_add: ["$Id$"] }, test: { run: `cat id answer; ${IS_EXACT}` } },
  });
  expect([manifest.outcome, fixture.log(manifest)]).toEqual(["passed", "$Id$\n42\n"]);
  expect(existsSync(join(folder, "sprung"))).toBe(false);
});

test("without a sandbox, git still works in the tree, and the manifest says that there was none", async () => {
  const fixture = createFixture({ sandboxOptions: { unsafe: true } });
  const manifest = await fixture.review({ ...createChange().task, commands: { test: "git log -p" } });
  expect(manifest).toMatchObject({ outcome: "passed", run: { sandbox: "none" } });
});

describe("as in a clone", () => {
  const reviewWith = (fixture, task, test) => fixture.review({ ...task, policy: { ...PLAIN, test } });

  test("files have the line ends and encodings of .gitattributes, also after only that file changes", async () => {
    const fixture = createFixture();
    const files = { "a.bat": "1\n", "b.ps1": "é\n", "c.id": "$Id$\n", "plain.txt": "1\n" };
    const { repo, task } = createChange(HARMLESS, files);
    const test = {
      run: `cat a.bat b.ps1 plain.txt | od -An -tx1; cut -c-5 c.id; git diff-index --quiet HEAD && ${IS_EXACT}`,
    };
    expect(fixture.log(await reviewWith(fixture, task, test))).toBe(" 31 0a c3 a9 0a 31 0a\n$Id$\n");

    // Only the index gets the file, so that git leaves the others as they are.
    const attributes = "*.bat eol=crlf\n*.ps1 working-tree-encoding=UTF-16LE\n*.id ident\n";
    repo.git("checkout", "-q", "-b", "attributes");
    writeFileSync(join(repo.path, ".gitattributes"), attributes);
    repo.git("update-index", "--add", ".gitattributes");
    const head = repo.git("commit-tree", "-p", "HEAD", "-m", "Attributes", repo.git("write-tree").trim()).trim();
    repo.git("update-ref", "refs/heads/attributes", head);
    const manifest = await reviewWith(fixture, { ...task, head }, test);
    expect(fixture.log(manifest)).toBe(" 31 0d 0a e9 00 0a 00 31 0a\n$Id: \n");
    expect(manifest.run.commands.map(({ exit_code }) => exit_code)).toEqual([0]);
  });

  test("the tags of its history are there, a new one too, and no other tag brings its commit along", async () => {
    const fixture = createFixture();
    const { repo, task } = createChange();
    const hidden = repo.branch("hidden", { secret: "1\n" });
    repo.git("tag", "-a", "-m", "Hidden", "held-out", hidden);
    repo.git("tag", "-a", "-m", "Release", "v1.0.0", "main");
    const test = { run: `git tag; git describe --abbrev=0; ! git cat-file -e ${hidden}` };
    expect(fixture.log(await reviewWith(fixture, task, test))).toBe("v1.0.0\nv1.0.0\n");
    repo.git("tag", "light", "change");
    const manifest = await reviewWith(fixture, task, test);
    expect([manifest.outcome, fixture.log(manifest)]).toEqual(["passed", "light\nv1.0.0\nv1.0.0\n"]);
  });

  test("a test can rename a folder that is checked in", async () => {
    const { task } = createChange(HARMLESS, { "data/live/a": "1\n" });
    const run = `perl -e 'rename "data/live", "data/old" or exit 1' && cat data/old/a && test ! -e data/live`;
    expect(verdictOf(await reviewWith(createFixture(), task, { run }))).toEqual(["passed"]);
  });
});

test("both sides can ask git which files the change edits", async () => {
  const fixture = createFixture();
  const test = { run: 'git diff --name-only "$VETO_BASE" HEAD; test "$NX_BASE" = "$TURBO_SCM_BASE" && exit 1' };
  const manifest = await fixture.review({ ...createChange().task, policy: { ...PLAIN, test } });
  expect([fixture.log(manifest), fixture.log(manifest, "base_test_log")]).toEqual([
    "README.md\n",
    expect.stringMatching(/^README.md\n/),
  ]);
});

test("a step runs in its dir, where its reports lie and from where they name files", async () => {
  const report = `<testsuite><testcase name="t" file="test/a.js"><failure/></testcase></testsuite>`;
  const files = { "test/a.js": "", "we b/test/a.js": "", "we b/report": report.replace("<failure/>", "") };
  const { task } = createChange({ "we b/report": report }, files);
  const test = { run: "cp report out.xml", dir: "./we b/", report: { format: "junit", path: "out.xml" } };
  const { tests } = await createFixture().review({ ...task, policy: { ...PLAIN, test } });
  expect(tests.newly_failing.first).toMatchObject([{ name: "t", file: "we b/test/a.js" }]);
});
