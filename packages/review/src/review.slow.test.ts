import { Fault, sha256 } from "@veto/core";
import { describe, expect, test } from "vitest";
import { createRepository } from "../../../test/support/repository.ts";
import { writeFiles } from "../../../test/support/scratch.ts";
import {
  BREAKING,
  commandsOf,
  createChange,
  createFixture,
  HARMLESS,
  PROJECT,
  statusesOf,
  verdictOf,
} from "./testing/fixture.ts";

describe("a commit", () => {
  test("that passes is approved, and the manifest names exactly what ran", async () => {
    const { repo, head, task } = createChange();
    const stages = [];
    const manifest = await createFixture().review(
      { ...task, review: { pass: true } },
      { onStage: (stage) => stages.push(stage), attempt: 2 },
    );
    expect(manifest).toMatchObject({
      outcome: "approved",
      policy_source: "base",
      run: { sandbox: "bubblewrap", attempts: 2 },
    });
    const tree = repo.git("rev-parse", `${head}^{tree}`).trim();
    expect(manifest.subject).toEqual({
      repo: repo.path,
      base: repo.base,
      merge_base: repo.base,
      head,
      tree,
      merged: true,
    });
    expect(commandsOf(manifest)).toEqual(["tests head"]);
    expect(stages).toEqual(["fetch", "inspect", "checkout", "tests"]);
  });

  test("is blamed only after the base has passed", async () => {
    const fixture = createFixture();
    const red = await fixture.review(createChange(BREAKING).task);
    expect(verdictOf(red)).toEqual(["rejected", "tests_failed"]);
    expect(commandsOf(red)).toContain("tests base");
    const onBrokenBase = await fixture.review(createChange(HARMLESS, { ...PROJECT, ...BREAKING }).task);
    expect(verdictOf(onBrokenBase)).toEqual(["inconclusive", "base_broken"]);
  });

  test("that the reviewer rejects runs no command, and lists the rest as skipped", async () => {
    const manifest = await createFixture().review({
      ...createChange().task,
      review: { pass: false },
      policy: { bootstrap: { run: "true" }, test: { run: "true", files: ["answer"], pin: true, prove: true } },
    });
    expect(verdictOf(manifest)).toEqual(["rejected", "review_rejected"]);
    expect(manifest.run.sandbox).toBe("unused");
    expect(statusesOf(manifest)).toMatchObject({
      paths: "pass",
      bootstrap: "skipped",
      tests: "skipped",
      contract: "skipped",
      prove: "skipped",
    });
  });

  test("with a forbidden path is vetoed before any command, but a warning skips nothing", async () => {
    const fixture = createFixture();
    const { task } = createChange({ ...BREAKING, "README.md": null, "docs/README.md": PROJECT["README.md"] });
    const paths = { forbid: ["README.md"] };
    const vetoed = await fixture.review({ ...task, policy: { paths } });
    expect([verdictOf(vetoed), commandsOf(vetoed)]).toEqual([["rejected", "path_forbidden"], []]);
    const warned = await fixture.review({ ...task, policy: { paths, warn: ["path_forbidden"] } });
    expect(verdictOf(warned)).toEqual(["rejected", "tests_failed"]);
    expect(warned.warnings).toContainEqual({ code: "path_forbidden", message: "paths.forbid covers README.md" });
  });

  test("is held to the patch rules whatever its attributes say, and a moved line is not a new one", async () => {
    const fixture = createFixture();
    const { task } = createChange(
      {
        ".gitattributes": "* -diff\n",
        "README.md": "# Réponse\n",
        "old.txt": null,
        "new.txt": "moved\n",
        "logo.png": Buffer.from([0, 1, 2]),
      },
      { ...PROJECT, "old.txt": "moved\n" },
    );
    const met = await fixture.review({
      ...task,
      policy: { patch: { must_add: ["Réponse"], must_remove: ["# Answer"] } },
    });
    expect(verdictOf(met)).toEqual(["passed"]);
    const unmet = await fixture.review({ ...task, policy: { patch: { must_add: ["moved"] } } });
    expect(verdictOf(unmet)).toEqual(["rejected", "patch_expectation_unmet"]);
  });

  test("must hold the commits that it integrates", async () => {
    const fixture = createFixture();
    const { repo, task } = createChange();
    const sibling = repo.branch("sibling", { other: "\n" });
    const without = await fixture.review({ ...task, integrates: ["main", "sibling"] });
    expect(verdictOf(without)).toEqual(["rejected", "integration_missing"]);
    expect(without.subject.integrates).toEqual([repo.base, sibling]);
    repo.git("checkout", "-q", "change");
    repo.git("merge", "-q", "--no-edit", "sibling");
    expect(verdictOf(await fixture.review({ ...task, head: "change", integrates: ["main", "sibling"] }))).toEqual([
      "passed",
    ]);
  });

  test("that changes nothing is empty", async () => {
    expect(verdictOf(await createFixture().review(createChange({}).task))).toEqual(["rejected", "patch_empty"]);
  });

  test("whose files outgrow the disk limit is never checked out", async () => {
    const fixture = createFixture();
    const zeros = Buffer.alloc(700_000);
    const manifest = await fixture.review({
      ...createChange({ a: zeros, b: zeros }).task,
      policy: { limits: { disk_mb: 1 } },
    });
    expect(verdictOf(manifest)).toEqual(["rejected", "limit_exceeded"]);
    expect(fixture.lookups).toEqual(["mirror miss"]);
  });

  test.each([".git", ".GIT", "..", "x".repeat(300)])(
    "whose tree holds a folder named %.8s is refused",
    async (name) => {
      const repo = createRepository(PROJECT);
      const entry = Buffer.concat([
        Buffer.from(`40000 ${name}\0`),
        Buffer.from(repo.git("rev-parse", "HEAD^{tree}").trim(), "hex"),
      ]);
      writeFiles(repo.path, { "../raw-tree": entry });
      const tree = repo.git("hash-object", "-w", "-t", "tree", "--literally", "../raw-tree").trim();
      const head = repo.git("commit-tree", "-p", "main", "-m", "Odd", tree).trim();
      const manifest = await createFixture().review({
        kind: "commit",
        repo: repo.path,
        head,
        policy: { test: { run: "true", harness: [] } },
      });
      expect(verdictOf(manifest)).toEqual(["rejected", "patch_unsupported"]);
    },
  );

  test("is warned about the submodules and LFS files that its checkout lacks", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    const repo = createRepository({
      ...PROJECT,
      ".gitattributes": "*.psd filter=lfs -text\n",
      "art/logo.psd": pointer,
    });
    repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor/lib`);
    repo.git("commit", "-qm", "Add a submodule");
    const manifest = await createFixture().review({
      kind: "commit",
      repo: repo.path,
      head: "main",
      commands: { test: "test -d vendor/lib" },
      policy: { submodules: false, lfs: false },
    });
    expect(manifest.outcome).toBe("passed");
    expect(manifest.warnings).toEqual([
      { code: "submodules_not_fetched", message: expect.stringMatching(/: vendor\/lib$/) },
      { code: "lfs_not_fetched", message: expect.stringMatching(/: art\/logo.psd$/) },
    ]);
  });

  test("lends the judge both sides' files, for pin and prove", async () => {
    const files = { answer: "42\n", "test/run": { script: "grep -qx 42 answer\n" }, "test/link": { link: "run" } };
    const { task } = createChange(
      { ...BREAKING, "test/run": { script: "true\n" }, "test/link": null, "test/new": "\n" },
      files,
    );
    const manifest = await createFixture().review({
      ...task,
      policy: { test: { run: "test/run", pin: true, harness: [] } },
    });
    expect(verdictOf(manifest)).toEqual(["rejected", "tests_weakened"]);
  });
});

describe("a patch on a base", () => {
  const asPatch = ({ repo }, ...options) => ({
    kind: "patch",
    repo: repo.path,
    patch: repo.git("diff", ...options, "main", "change"),
  });

  test("gives the very tree of the commit that it was made from", async () => {
    const change = createChange({ ...HARMLESS, "bin/go": { script: "true\n" }, "logo.png": Buffer.from([0, 1, 2]) });
    const task = asPatch(change, "--binary", "-U0");
    const manifest = await createFixture().review(task);
    expect(verdictOf(manifest)).toEqual(["passed"]);
    const { path, base, git } = change.repo;
    const tree = git("rev-parse", "change^{tree}").trim();
    expect(manifest.subject).toEqual({
      repo: path,
      base,
      merge_base: base,
      merged: true,
      tree,
      patch_digest: sha256(task.patch),
    });
  });

  test("may be a series of mails", async () => {
    const { repo } = createChange();
    repo.git("checkout", "-q", "change");
    repo.commit({ "README.md": "Gone.\n", ...BREAKING });
    const patch = repo.git("format-patch", "--stdout", "main..change");
    expect(verdictOf(await createFixture().review({ kind: "patch", repo: repo.path, patch }))).toEqual([
      "rejected",
      "tests_failed",
    ]);
  });

  test("is refused if it is malformed, or made for other content", async () => {
    const fixture = createFixture();
    const task = asPatch(createChange());
    const edited = async (from, to) =>
      verdictOf(await fixture.review({ ...task, patch: task.patch.replace(from, to) }));
    expect(await edited(" # Answer", " # Other")).toEqual(["rejected", "patch_does_not_apply"]);
    expect(await edited(/$/, "+stray\n")).toEqual(["rejected", "patch_malformed"]);
  });

  test("needs no tests", async () => {
    const manifest = await createFixture().review(asPatch(createChange(HARMLESS, { answer: "42\n" })));
    expect([manifest.outcome, manifest.run.sandbox]).toEqual(["passed", "unused"]);
  });
});

describe("what is not the change's fault", () => {
  test("a sandbox that cannot start, or an error nobody foresaw, is a named reason", async () => {
    const { task } = createChange();
    const failing = (error) => createFixture({ sandbox: () => Promise.reject(error) }).review(task);
    expect(verdictOf(await failing(new Fault("sandbox_unavailable", "no bwrap")))).toEqual([
      "inconclusive",
      "sandbox_unavailable",
    ]);
    const stumble = () => new TypeError("surprise");
    const manifest = await failing(stumble());
    expect(verdictOf(manifest)).toEqual(["inconclusive", "internal_error"]);
    expect(manifest.reasons[0].message).toMatch(/^surprise \(in stumble[^/]*\)$/);
  });

  test("an error from the store or from onResolved is thrown as it is", async () => {
    const { task } = createChange();
    const fixture = createFixture();
    const error = new Error("the store is down");
    const fail = () => Promise.reject(error);
    await expect(fixture.review(task, { blobs: { get: fail, put: fail } })).rejects.toBe(error);
    await expect(fixture.review(task, { onResolved: fail })).rejects.toBe(error);
  });

  test.each(["fetch", "checkout", "tests"])("an abort during %s throws the signal's reason", async (at) => {
    const controller = new AbortController();
    const reason = new Error("withdrawn");
    const onStage = (stage) => stage === at && setImmediate(() => controller.abort(reason));
    const task = { ...createChange().task, commands: { test: "sleep 600" } };
    await expect(createFixture().review(task, { signal: controller.signal, onStage })).rejects.toBe(reason);
  });
});
