import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../../test/support/scratch.ts";
import { failure, lines, scanOf } from "../testing/scans.ts";

/** A log that gains one failure with each `write`, and a scanner that follows it. */
function followed(files = ["app.log"]) {
  const cwd = scratchFolder();
  const at = (name) => join(cwd, name);
  let written = 0;
  const next = () => lines(failure("it broke", `task-${++written}`));
  const scan = (hooks = {}) => scanOf({ minCount: 1, statePath: at("state/s.json"), sources: { cwd, files } }, hooks);
  return {
    at,
    next,
    scan,
    write: (name = "app.log") => appendFileSync(at(name), next()),
    count: async () => (await scan()).findings[0]?.count,
  };
}

test("a cycle reads only what is new, and numbers its lines from the file's start", async () => {
  const { at, write, scan } = followed();
  write();
  await scan();
  write();
  appendFileSync(at("app.log"), "junk\n");
  expect(await scan()).toMatchObject({ findings: [{ count: 2 }], sources: [{ failure: 1, malformed_lines: [3] }] });
  expect(await scan()).toMatchObject({ findings: [{ count: 2 }], sources: [{ failure: 0, malformed: 0 }] });
});

test("half a line waits for its other half, and a whole one does not wait for its newline", async () => {
  const { at, next, scan } = followed();
  const [first, second] = [next(), next()];
  const counts = [];
  for (const piece of [first.slice(0, 9), first.slice(9, -1), `\n${second.slice(0, 9)}`, second.slice(9)]) {
    appendFileSync(at("app.log"), piece);
    const { findings, sources } = await scan();
    counts.push([findings[0]?.count, sources[0].malformed]);
  }
  expect(counts).toEqual([
    [undefined, 0],
    [1, 0],
    [1, 0],
    [2, 0],
  ]);
});

test.each([
  ["renamed", (at) => renameSync(at("app.log"), at("app.log.1"))],
  ["renamed with a date", (at) => renameSync(at("app.log"), at("app-2026-01-01.log"))],
  ["copied and emptied", (at) => copyFileSync(at("app.log"), at("app.log.1"))],
  ["compressed", (at) => writeFileSync(at("app.log.1.gz"), gzipSync(readFileSync(at("app.log"))))],
])("no line is lost or counted twice when the log is %s", async (_, rotate) => {
  const { at, write, count } = followed();
  write();
  write("app-other.log");
  expect(await count()).toBe(1);
  write();
  rotate(at);
  writeFileSync(at("app.log"), "");
  expect(await count()).toBe(2);
  for (const _ of [1, 2, 3]) write();
  expect([await count(), await count()]).toEqual([5, 5]);
});

test("a log that was rotated twice between cycles is read whole, and older ones are not read", async () => {
  const { at, write, count } = followed();
  write("app.log.3");
  write();
  await count();
  write();
  renameSync(at("app.log"), at("app.log.2"));
  write("app.log.1");
  for (const n of [1, 2, 3]) utimesSync(at(`app.log.${n}`), 1000 - n, 1000 - n);
  expect(await count()).toBe(3);
  write();
  expect(await count()).toBe(4);
});

test("a log that is given under its old name and its new one is read once", async () => {
  const { at, write, count } = followed(["app.log", "app.log.1"]);
  write("app.log.1");
  write();
  await count();
  write();
  renameSync(at("app.log"), at("app.log.1"));
  write();
  expect([await count(), await count()]).toEqual([4, 4]);
});

test("a log that was replaced by a longer one with the same first line is read from its start", async () => {
  const { at, next, count } = followed();
  const banner = lines({ level: 30, msg: "started" });
  writeFileSync(at("app.log"), banner + next());
  await count();
  writeFileSync(at("app.log"), banner + next() + next());
  expect(await count()).toBe(3);
});

test("a source that cannot be read ends the cycle, unless the caller asks to hear of it", async () => {
  const { at, write, scan } = followed(["absent.log", "cut.log.gz", "app.log"]);
  write();
  writeFileSync(at("cut.log.gz"), "not gzip");
  await expect(scan()).rejects.toThrow(`cannot read ${at("absent.log")}`);
  const heard = [];
  expect(await scan({ onProblem: ({ message }) => heard.push(message) })).toMatchObject({ findings: [{ count: 1 }] });
  expect(heard).toEqual([expect.stringContaining("absent.log"), expect.stringContaining("cut.log.gz")]);
});

test("a cycle that is interrupted leaves its lines to the next", async () => {
  const { write, scan, count } = followed();
  write();
  await expect(scan({ signal: AbortSignal.abort(new Error("stop")), onProblem() {} })).rejects.toThrow("stop");
  expect(await count()).toBe(1);
});

test("a damaged state is named, and deleting it costs only a new reading", async () => {
  const { at, write, count } = followed();
  write();
  await count();
  writeFileSync(at("state/s.json"), "{");
  await expect(count()).rejects.toThrow(/cannot resume from .*s\.json.*Delete it/);
  rmSync(at("state/s.json"));
  expect(await count()).toBe(1);
});
