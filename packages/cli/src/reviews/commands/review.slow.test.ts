import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "@veto/core";
import { expect, test } from "vitest";
import { writeFiles } from "../../../../../test/support/scratch.ts";
import { APPROVAL, calcRepository, documentsOf, fixture, PATCH } from "../testing/samples.ts";

const patchTask = (fields) => ({ kind: "patch", patch: PATCH, ...fields });
const asInput = (...tasks) => ({ stdin: JSON.stringify(tasks) });

test("a commit is reviewed from flags, and can then be shown, read, verified and replayed with no fleet", async () => {
  const { cwd, run, json } = fixture();
  const repo = calcRepository(join(cwd, "calc"));
  const reviewed = await run(["review", "--head", "bad", "--review", APPROVAL, "--id", "pr/7"], { cwd: repo.path });
  expect(reviewed.code).toBe(1);
  expect(reviewed.out).toMatch(/^✗ rejected .*\n {2}tests_failed \(the change's fault\)[\s\S]*veto logs pr\/7\n$/);
  expect(await run(["show", "pr/7"])).toEqual({ ...reviewed, err: "" });

  const log = await run(["logs", "pr/7"]);
  const artifacts = await json(["logs", "pr/7", "--list"]);
  expect(log.out).toContain("-1\n");
  expect(sha256(log.out)).toBe(artifacts.test_log);
  expect(await json(["logs", "pr/7", "test_log"])).toMatchObject({ digest: artifacts.test_log, text: log.out });
  expect((await run(["logs", "pr/7", "--list"])).out).toContain(artifacts.test_log);
  expect((await run(["logs", "pr/7", "core"])).err).toMatch(/has no core; its artifacts are .*test_log/);

  writeFiles(cwd, { "k.pem": (await run(["key"])).out, "e.json": (await run(["show", "pr/7", "--attestation"])).out });
  expect((await run(["verify", "e.json", "--key", "k.pem", "--head", repo.bad, "--accept", "rejected"])).code).toBe(0);

  repo.git("branch", "-f", "bad", "good");
  const replayed = await json(["replay", "pr/7"]);
  expect(replayed).toMatchObject({ subject: { head: repo.bad }, replay: { of: "pr/7", same: true, differences: [] } });
  expect(replayed.id).not.toBe("pr/7");
});

test("--test replaces only the command, and a terminal gets its log as plain text", async () => {
  const { run, json } = fixture();
  const repo = calcRepository();
  repo.commit({ ".veto.yml": "test: {run: 'false', timeout_s: 77}" });
  const head = repo.branch("topic", { "note.md": "hello\n" });
  const test = String.raw`printf '\033[31mred\033[0m\r\n\b'`;
  const manifest = await json(["review", "--repo", repo.path, "--head", head, "--test", test]);
  expect(manifest).toMatchObject({ outcome: "passed", policy: { test: { run: test, timeout_s: 77 } } });
  expect(manifest.run.sandbox).toBe("bubblewrap");
  expect((await run(["logs", manifest.id], { tty: true })).out).toContain("red\n\\u0008");
});

test("a run without the sandbox is recorded, and a replay says how its verdict differs", async () => {
  const { cwd, run } = fixture();
  const repo = calcRepository();
  repo.branch("noted", { "note.md": "hello\n" });
  const test = `test -f sum && { ! test -f note.md || ! test -f ${cwd}/switch; }`;
  const first = await run([
    "review",
    "--repo",
    repo.path,
    "--head",
    "noted",
    "--test",
    test,
    "--id",
    "a",
    "--unsafe-no-sandbox",
  ]);
  expect(first).toMatchObject({ code: 0, out: expect.stringContaining("none: commands ran on the host") });
  writeFiles(cwd, { switch: "" });
  const again = await run(["replay", "a", "--unsafe-no-sandbox"]);
  expect(again.code).toBe(1);
  expect(again.out).toContain("outcome was passed, and is now rejected\n  reasons was none, and is now tests_failed\n");
});

test("the same id and content is the same review, and other content is a conflict that starts nothing", async () => {
  const { run, json } = fixture();
  const task = patchTask({ id: "a", patch: PATCH.replace("new", "n".repeat(20_000)) });
  const first = await json(["review", "-"], asInput(task));
  expect(await json(["review", "-"], asInput(task))).toEqual(first);
  const conflict = await run(["review", "-"], asInput(patchTask({ id: "b" }), { ...task, review: APPROVAL }));
  expect(conflict).toMatchObject({ code: 2, out: "", err: expect.stringContaining("conflict: the id a") });
  expect((await run(["show", "b"])).err).toContain("there is no review b");
});

test("several tasks print in order, and the worst decides the exit", async () => {
  const { cwd, run } = fixture();
  const lost = { kind: "commit", repo: join(cwd, "gone"), head: "x" };
  const rejected = patchTask({ review: "{pass: false}" });
  const result = await run(["review", "-", "--json"], asInput(patchTask(), lost, rejected));
  expect(documentsOf(result).map(({ outcome }) => outcome)).toEqual(["passed", "inconclusive", "rejected"]);
  expect(result.code).toBe(1);
  expect((await run(["review", "-"], asInput(patchTask(), lost))).code).toBe(3);
});

test("an invalid task in a list, or a blob that is not here, means that nothing is reviewed", async () => {
  const { data, run } = fixture();
  expect(await run(["review", "-"], asInput(patchTask(), { kind: "patch" }))).toMatchObject({ code: 2, out: "" });
  expect(readdirSync(data)).toEqual([]);
  const unknown = await run(["review", "-"], asInput(patchTask(), patchTask({ patch: { blob: sha256("x") } })));
  expect(unknown).toMatchObject({ code: 2, out: "", err: expect.stringContaining(sha256("x")) });
});

test("a shell that names the fleet's store and address, and has no key, still reviews", async () => {
  const { cwd, run, json } = fixture();
  const env = { VETO_STORE: join(cwd, "shared"), VETO_URL: "never used" };
  const { id } = await json(["review", "--patch", "-"], { env, stdin: PATCH });
  expect(await json(["show", id, "--local", "--wait"], { env })).toMatchObject({ id, outcome: "passed" });
  expect((await run(["logs", id, "--local"], { env })).err).toContain("no command ran");
  expect(existsSync(env.VETO_STORE)).toBe(false);
});

test("a signal stops the tests, and no manifest is signed", async () => {
  const { cwd, run, start } = fixture();
  const started = join(cwd, "started");
  const flags = ["--repo", calcRepository().path, "--head", "good", "--test", `touch ${started}; sleep 600`];
  const reviewing = start(["review", ...flags, "--unsafe-no-sandbox"]);
  await expect.poll(() => existsSync(started)).toBe(true);
  reviewing.interrupt();
  expect(await reviewing.finished).toMatchObject({ code: 2, out: "", err: expect.stringContaining("SIGTERM") });
  expect(await run(["list"])).toEqual({ code: 0, out: "", err: "No review matches.\n" });
  expect((await run(["key"])).err).toContain("no key yet");
});

test("list filters the local store, newest first, and series follows the attempts", async () => {
  const { run, json } = fixture();
  const attempt = (id, score) =>
    patchTask({ id, series: "loop", review: { pass: false, score, next_hint: `after ${id}` } });
  for (const task of [
    attempt("a", 0.4),
    attempt("b", "n/a"),
    attempt("c", 0.41),
    patchTask({ id: "d", labels: { title: "Tidy" } }),
  ]) {
    await run(["review", "-"], asInput(task));
  }
  const ids = async (...flags) => documentsOf(await run(["list", "--json", ...flags])).map(({ id }) => id);
  expect(await ids("--all")).toEqual(["d", "c", "b", "a"]);
  expect(await ids("--outcome", "Rejected", "--limit", "2")).toEqual(["c", "b"]);
  expect(await ids("--search", "tidy")).toEqual(["d"]);
  expect(await run(["list", "--limit", "1"])).toMatchObject({
    out: expect.stringMatching(/^ID +OUTCOME.*\nd +passed +patch +[-\d]+ [:\d]+ +Tidy\n$/),
    err: expect.stringContaining("the newest 1"),
  });
  expect((await run(["list", "--limit", "0"])).code).toBe(2);

  expect(await json(["series", "loop"])).toMatchObject({ score_history: [0.4, 0.5, 0.41], plateau: true });
  expect((await run(["series", "loop"])).out).toMatch(
    /2 +b +rejected +0.5 \(defaulted\)[\s\S]*plateau.*\nHint +after c\n$/,
  );
  expect((await run(["series", "other"])).code).toBe(2);
});
