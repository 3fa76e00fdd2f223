import { expect, test } from "vitest";
import { contentDigest, parseJson, parseTask, sha256, withLargeFieldsAsBlobs, worstExit } from "./index.ts";

const COMMIT = { kind: "commit", repo: "https://example.test/a.git", head: "main" };
const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${"}".repeat(levels)}`);

test.each([
  [{ colour: "red" }, 'unknown field "colour"'],
  [{ policy: { test: { run: "x", retry: 1 } } }, 'unknown field "policy.test.retry"'],
  [{ kind: "merge" }, "expected one of commit, patch, bundle, finding"],
  [{ head: undefined }, "head is required"],
  [{ head: "--upload-pack=x" }, "head: must not start with -"],
  [{ base: "a:b" }, "base: is not a hash or a ref"],
  [{ head: 1234567 }, "put quotes around a hash"],
  [{ repo: "-oProxyCommand=x" }, "repo: must not start with -"],
  [{ repo: "ssh://-oProxyCommand=x/a" }, "repo: must not start with -"],
  [{ repo: "ext::sh" }, "remote helpers"],
  [{ repo: "ftp://example.test/a" }, "expected a path, or a URL"],
  [{ repo: "https://ci:secret@example.test/a" }, "must not contain credentials"],
  [{ repo: "https://example.test/a/%2e%2e/b" }, "not a plain URL"],
  [{ repo: "file:///a/%ff" }, "not a plain URL"],
  [{ id: "a\nb" }, "control characters"],
  [{ supersede: true }, "supersede needs a series"],
  [{ policy: { warn: Array(1e6).fill(1) } }, "more than 20000 values"],
  [{ labels: Object.fromEntries([..."abcde"].map((key) => [key, "x".repeat(1000)])) }, "4 KB together"],
  [{ kind: "patch", patch: "", head: undefined, repo: undefined, commands: { test: "false" } }, "cannot run"],
  [{ review: nested(100) }, "nested more than 64"],
  [{ review: "x".repeat(600_000) }, "larger than 512 KB"],
  [{ kind: "patch", patch: "", head: undefined, repo: undefined, base: "main" }, "need a repo"],
])("bad task %# is refused, with its cause", (fields, cause) => {
  expect(() => parseTask(JSON.parse(JSON.stringify({ ...COMMIT, ...fields })))).toThrow(cause);
});

test("letter case, the order of keys and the id are no part of a task's content", () => {
  const typed = { id: "b", labels: { pr: 7 }, priority: "High", head: "main", repo: COMMIT.repo, kind: "Commit" };
  expect(contentDigest(parseTask(typed))).toBe(
    contentDigest(parseTask({ ...COMMIT, priority: "high", labels: { pr: "7" } })),
  );
  expect(contentDigest(parseTask(typed))).not.toBe(contentDigest(parseTask(COMMIT)));
});

test("only a long patch leaves the task", async () => {
  const blobs = { put: async (bytes) => sha256(bytes) };
  const accepted = async (patch) => (await withLargeFieldsAsBlobs(parseTask({ kind: "patch", patch }), blobs)).patch;
  expect(await accepted("short")).toBe("short");
  expect(await accepted("x".repeat(9000))).toEqual({ blob: sha256("x".repeat(9000)) });
});

test("JSON that could be read two ways is refused, and all other JSON is read as usual", () => {
  expect(() => parseJson('{"review": {"pass": false, "p\\u0061ss": true}}', "body")).toThrow(
    'the key "pass" occurs twice',
  );
  expect(() => parseJson("[".repeat(1e6), "body")).toThrow("nested more than 64");
  expect(() => parseJson('{"a": "b', "body")).toThrow(/^body: /);
  const value = { a: [{ a: '"a": \\' }, { a: "{[" }], b: { a: "a" } };
  expect(parseJson(JSON.stringify(value), "body")).toEqual(value);
});

test("the exit for several tasks is the first of 2, 1, 3 and 0", () => {
  expect([[0, 3, 1, 2], [3, 1, 0], [0, 3], [0]].map(worstExit)).toEqual([2, 1, 3, 0]);
});
