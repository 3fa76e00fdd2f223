import { join } from "node:path";
import { Readable } from "node:stream";
import { sha256 } from "@veto/core";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../../../test/support/scratch.ts";
import { PATCH } from "../testing/samples.ts";
import { loadTasks } from "./load.ts";

async function load(files, { names = Object.keys(files).slice(0, 1), flags = {}, stdin = "" } = {}) {
  const cwd = scratchFolder();
  writeFiles(cwd, { ...files, ".git": "" });
  return { cwd, ...(await loadTasks(names, flags, { cwd, stdin: Readable.from([stdin]) })) };
}

const TWO = ["a", "b"].map((head) => ({ kind: "commit", repo: "/r", head }));
const LINES = TWO.map((task) => JSON.stringify(task));
const COMMIT = "kind: commit\nrepo: /r\n";

test.for([
  ["t.json", JSON.stringify(TWO, null, 2)],
  ["t.jsonl", LINES.join("\n")],
  ["t.jsonl", LINES.join("\r")],
  ["t.json", `\ufeff\r\n${LINES.join("\r\n\r\n")}\r\n`],
  ["t.yml", `${COMMIT}head: a\n---\n${COMMIT}head: b\n---\n`],
  ["t.yml", `# two\n${COMMIT}head: a\n---\n${COMMIT}head: b\n`.replaceAll("\n", "\r")],
  ["t.txt", "[{kind: Commit, repo: /r, head: a}, {kind: commit, repo: /r, head: b}]"],
  ["t.yaml", "\ufeff# two\r\n- &first {kind: commit, repo: /r, head: a}\r\n- <<: *first\r\n  head: b\r\n"],
])("%s is read from %j, as a file and from stdin", async ([name, text]) => {
  expect((await load({ [name]: text })).tasks).toEqual(TWO);
  expect((await load({}, { names: ["-"], stdin: text })).tasks).toEqual(TWO);
});

test("in YAML, a hash or a label that looks like a number keeps its spelling", async () => {
  const yaml = `${COMMIT}head: 1234e56\nbase: 0012345\nid: 007\nintegrates: [0x10]\nlabels: {version: 1.10, 01: true}
review: {pass: true, score: 0.50, id: 3}\ncommands: {test: true}\nseries: 1.0\nsupersede: true`;
  expect((await load({ "t.yml": yaml })).tasks).toEqual([
    {
      ...{ kind: "commit", repo: "/r", head: "1234e56", base: "0012345", id: "007", integrates: ["0x10"] },
      labels: { version: "1.10", "01": "true" },
      review: { pass: true, score: 0.5, id: 3 },
      ...{ commands: { test: "true" }, series: "1.0", supersede: true },
    },
  ]);
});

test("paths start from the task file's folder, and URLs are left alone", async () => {
  const tasks = [
    { kind: "patch", repo: "../app", patch_file: "fix.patch" },
    { kind: "commit", repo: "git@example.com:app.git", head: "a" },
  ];
  const loaded = await load({ "work/t.json": JSON.stringify(tasks), "work/fix.patch": PATCH });
  expect(loaded.tasks).toEqual([{ kind: "patch", repo: join(loaded.cwd, "app"), patch: PATCH }, tasks[1]]);
});

test("a patch that is not UTF-8 keeps its bytes", async () => {
  const bytes = Buffer.from(PATCH.replace("new", "né"), "latin1");
  const { tasks, blobs } = await load({ "t.yml": "kind: patch\npatch_file: p", p: bytes });
  expect([tasks, blobs]).toEqual([[{ kind: "patch", patch: { blob: sha256(bytes) } }], [bytes]]);
});

test("a bundle's paths become blobs", async () => {
  const bundle = { work_unit: "w.json", result_manifest: "r.json", evaluator_plan: "p.json", candidate_root: "root" };
  const parts = { "b/w.json": '{"w":1}', "b/r.json": "{}", "b/p.json": '{"p":1}', "b/root/log.txt": "log" };
  const { tasks, blobs } = await load({ "b/t.json": JSON.stringify({ kind: "bundle", bundle }), ...parts });
  expect(tasks[0].bundle.work_unit).toEqual({ blob: sha256('{"w":1}') });
  expect(blobs.map(sha256)).toEqual(expect.arrayContaining(Object.values(tasks[0].bundle).map(({ blob }) => blob)));
});

const BOMB = [..."abcdefgh"].map(
  (name, at, all) => `${name}: &${name} [${Array(9).fill(at ? `*${all[at - 1]}` : "x")}]`,
);

test.for(
  [
    ["t.json", " \n", "t.json: holds no task"],
    ["t.json", `// two\n[${LINES}]`, "t.json: not valid JSON"],
    ["t.jsonl", `# two\n${LINES[0]}`, "t.jsonl:1: "],
    ["t.json", "[]", "t.json: holds no task"],
    ["t.json", '{"kind": "commit",\n', "t.json: not valid JSON"],
    ["t.json", '{"kind": "patch", "patch": "x", "review": {"pass": false, "pass": true}}', '"pass" occurs twice'],
    ["t.jsonl", `${LINES[0]}\n\n{"kind"`, "t.jsonl:3: "],
    ["t.jsonl", `${LINES[0]}\n{"kind":"patch","patch":"x","hed":1}`, 't.jsonl:2, task 2: unknown field "hed"'],
    ["t.json", "[".repeat(100) + "]".repeat(100), "nested more than"],
    ["t.json", "[7]", "expected a task object"],
    ["t.json", Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
    ["t.yml", `${COMMIT}head: a\nhead: b`, "must be unique"],
    ["t.yml", BOMB.join("\n"), "alias"],
    ["t.yml", "#".repeat(5 << 20), "larger than the 4 MB"],
    ["t.yml", `${COMMIT}head: --upload-pack=x`, "head: must not start with -"],
    ["t.yml", "kind: commit\nrepo: -oProxyCommand=x\nhead: a", "repo: must not start with -"],
    ["t.yml", "kind: patch\npatch: x\npatch_file: p", "patch or patch_file, not both"],
    ["t.yml", "kind: patch\npatch_file: gone", "t.yml: cannot read"],
    ["t.yml", "kind: bundle\nbundle: {work_unit: w}", "bundle.result_manifest is required"],
    ["t.yml", `${COMMIT}id: x\nhead: a\n---\n${COMMIT}id: x\nhead: b`, "conflict"],
  ].map(([name, text, message]) => ({ name, text, message })),
)("$name is refused with $message", async ({ name, text, message }) => {
  await expect(load({ [name]: text })).rejects.toThrow(message);
});

test("flags make a task, in the current repository unless it is only a diff", async () => {
  const files = { "p.yml": "paths: {forbid: [secret]}", reply: "Fine. {pass: true}", "fix.patch": PATCH };
  const flags = { head: "topic", test: "make", policy: "p.yml", review: "reply", label: ["url=a=b"] };
  const { cwd, tasks } = await load(files, { names: [], flags });
  expect(tasks).toEqual([
    {
      ...{ kind: "commit", repo: cwd, head: "topic", commands: { test: "make" }, labels: { url: "a=b" } },
      policy: { paths: { allow: ["**"], forbid: ["secret"] } },
      review: "Fine. {pass: true}",
    },
  ]);
  expect((await load(files, { names: [], flags: { patch: "fix.patch" } })).tasks).toEqual([
    { kind: "patch", patch: PATCH },
  ]);
  const based = await load(files, { names: [], flags: { patch: "-", base: "main" }, stdin: PATCH });
  expect(based.tasks).toEqual([{ kind: "patch", repo: based.cwd, base: "main", patch: PATCH }]);
});

test("from a subfolder, the repository is the checkout around it", async () => {
  const top = scratchFolder();
  writeFiles(top, { ".git": "gitdir: elsewhere", "src/lib/a": "" });
  const { tasks } = await loadTasks([], { head: "topic" }, { cwd: join(top, "src/lib") });
  expect(tasks).toEqual([{ kind: "commit", repo: top, head: "topic" }]);
});

test("outside a repository, one has to be named, unless the folder is a bare one", async () => {
  const cwd = scratchFolder();
  await expect(loadTasks([], { head: "a" }, { cwd })).rejects.toThrow("not in a git repository");
  expect((await loadTasks([], { head: "a", repo: "/r" }, { cwd })).tasks).toEqual([TWO[0]]);
  writeFiles(cwd, { HEAD: "ref: refs/heads/main" });
  expect((await loadTasks([], { head: "a" }, { cwd })).tasks).toEqual([{ ...TWO[0], repo: cwd }]);
});

test("a branch or a diff in the place of a task file is pointed to its flag", async () => {
  await expect(load({}, { names: ["my-branch"] })).rejects.toThrow("give --head");
  await expect(load({ "fix.patch": PATCH })).rejects.toThrow("give --patch");
});

test("flags replace a file's fields, and add to its labels", async () => {
  const flags = { head: "b", label: ["run=2"], review: "\n{pass: false}" };
  expect((await load({ "t.yml": `${COMMIT}head: a\nlabels: {team: web}` }, { flags })).tasks).toEqual([
    { ...TWO[1], labels: { team: "web", run: "2" }, review: "\n{pass: false}" },
  ]);
});

test.for([
  [{}, "give a task file"],
  [{ head: "a", patch: "p" }, "not both"],
  [{ patch: "-", review: "-" }, "only once"],
  [{ head: "" }, "head:"],
  [{ head: "a", test: "" }, "must not be blank"],
  [{ head: "a", review: "" }, "whose name is empty"],
  [{ head: "a", review: "LGTM" }, "no such file. --review takes a file"],
  [{ head: "a", policy: "." }, "cannot read .: it is a folder"],
  [{ patch: "gone" }, "cannot read gone: there is no such file"],
  [{ patch: "long", test: "make" }, "cannot run: give --repo"],
  [{ head: "a", review: "long" }, "long: larger than 512 KB"],
  [{ head: "a", label: ["team"] }, "KEY=VALUE"],
  [{ head: "a", policy: "{tests: {}}" }, 'unknown field "tests"'],
])("the flags %j are refused with %s", async ([flags, message]) => {
  await expect(load({ long: "x".repeat(600_000) }, { names: [], flags })).rejects.toThrow(message);
});
