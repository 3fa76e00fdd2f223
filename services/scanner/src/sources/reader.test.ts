import { describe, expect, test } from "vitest";
import { logFormat } from "../index.ts";
import { failure, lines, scanText } from "../testing/scans.ts";
import { MAX_LINE_BYTES } from "./lines.ts";
import { timeOf } from "./log-entry.ts";

const TWO = [failure("café 1 is closed", "a"), failure("café 2 is closed", "b")];

describe("logs", () => {
  test("one fault under many ids is one finding, with an error's message for its symptom", async () => {
    const err = (n) => ({ type: "TypeError", message: `cart ${n}f3a has no total, password=pw${n}`, stack: "…" });
    const entries = [1, 2, 3, 4].map((n) =>
      failure("request failed", `t${n}`, { err: err(n), time: 1_767_225_600 + n }),
    );
    const { findings } = await scanText(lines(...entries, { level: 30, msg: "ok" }, failure("happened once", "x")));
    expect(findings).toEqual([
      {
        id: "f77960f4d02c8f58",
        signature: "request failed: TypeError: cart <*> has no total, password=<*>",
        count: 4,
        origins: 4,
        confidence: "high",
        evidence: [1, 2, 3].map(
          (n) => `stdin:${n}: request failed: TypeError: cart ${n}f3a has no total, password=[redacted]`,
        ),
        source: "log",
        symptom: "has no total, password",
        first_seen: "2026-01-01T00:00:01.000Z",
        last_seen: "2026-01-01T00:00:04.000Z",
      },
    ]);
  });

  test("confidence counts origins, not rows, and the budget says what it left out", async () => {
    const loop = Array(500).fill(failure("a loop", "one"));
    const hosts = ["x", "y", "z"].map((hostname) => ({ level: "ERROR", message: "three hosts", hostname, pid: 1 }));
    const text = lines(...loop, ...TWO, ...hosts);
    const rows = (await scanText(text)).findings.map(({ count, origins, confidence }) => [count, origins, confidence]);
    expect(rows).toEqual([
      [3, 3, "high"],
      [2, 2, "medium"],
      [500, 1, "low"],
    ]);
    const { findings, left_out } = await scanText(text, { budget: 1 });
    expect(findings).toHaveLength(1);
    expect(left_out).toMatchObject({ count: 2, best: [{ signature: "café <*> is closed" }, { signature: "a loop" }] });
  });

  test("what a finding's own task logs seeds nothing", async () => {
    const task = "finding-0123456789abcdef-4f2a91c00000-abcdef";
    const entries = [
      failure("x", task),
      failure("x", "a", { kind: "finding" }),
      failure("x", "b", { name: "scanner" }),
      failure(`${task} failed`, "c"),
    ];
    expect((await scanText(lines(...entries), { minCount: 1 })).findings).toEqual([]);
  });

  test("fields and the level can be set, also as paths", async () => {
    const format = logFormat(["Level=meta.sev", "message = text", "origin=absent,who"], "WARN");
    const entries = ["a", "b"].map((who) => ({ meta: { sev: "Warning" }, text: "disk is slow", who }));
    const { findings } = await scanText(lines(...entries), { sources: { format } });
    expect(findings).toMatchObject([{ signature: "disk is slow", origins: 2 }]);
    expect(() => logFormat(["colour=x"])).toThrow("expected one of level, message");
    expect(() => logFormat(["message="])).toThrow("=NAME");
    expect(() => logFormat([], "loud")).toThrow("--level loud");
  });

  test.each([
    [undefined, [0, 1, 2, 3]],
    ["warn", [0, 1, 2, 3, 4]],
    ["5", [0, 1, 2, 3, 4, 5]],
    ["alert", [0, 1]],
    ["0", [0, 1, 2, 3, 4, 5, 6, 7, 17]],
    ["17", [17]],
  ])("with the floor %s, the failures among syslog's levels and 17 are %j", async (floor, levels) => {
    const word = (level) => `fault ${"abcdefghijklmnopqr"[level]}`;
    const all = [0, 1, 2, 3, 4, 5, 6, 7, 17].flatMap((level) => [
      { level, short_message: word(level), host: "a" },
      { PRIORITY: String(level), MESSAGE: word(level), _HOSTNAME: "b" },
    ]);
    const { findings } = await scanText(lines(...all), { sources: { format: logFormat([], floor) } });
    expect(findings.map(({ signature, origins }) => [signature, origins]).sort()).toEqual(
      levels.map((level) => [word(level), 2]),
    );
  });

  test("a status in a field keeps equal messages apart", async () => {
    const entries = [404, 503, 404, 503].map((statusCode) => failure("request errored", "a", { res: { statusCode } }));
    const { findings } = await scanText(lines(...entries));
    expect(findings.map(({ signature }) => signature).sort()).toEqual([
      "HTTP 404: request errored",
      "HTTP 503: request errored",
    ]);
  });

  test("a line with no level is a failure only if it has an error, whose stack is no part of the signature", async () => {
    const entries = ["f", "g"].map((at) => ({ error: `Error: boom\n    at ${at} (a.js:1:1)` }));
    const { findings, sources } = await scanText(lines(...entries, { msg: "hello" }, { level: 50 }));
    expect(findings).toMatchObject([{ signature: "Error: boom", count: 2 }]);
    expect(sources).toMatchObject([{ failure: 2, ignored: 2, no_level: 1 }]);
  });

  test("old lines can be left out", async () => {
    const entries = [...TWO, failure("café 3 is closed", "c", { time: Date.now() })];
    const { findings } = await scanText(lines(...entries), { minCount: 1, sources: { maxAgeMs: 3_600_000 } });
    expect(findings).toMatchObject([{ count: 1 }]);
  });

  test.each([
    1_767_225_600,
    "1767225600000",
    1_767_225_600e9,
    "2026-01-01 00:00:00,000",
    "2026-01-01T02:00:00.000000+02:00",
  ])("the time %j is read", (value) => expect(timeOf(value)).toBe(Date.UTC(2026, 0, 1)));

  test.each(["01/02/2026", "2026-13-45", 5, null])("the time %j is not guessed at", (value) => {
    expect(timeOf(value)).toBeUndefined();
  });
});

describe("lines", () => {
  test("a malformed line is counted and skipped, with its number", async () => {
    const text = lines("{", TWO[0], "", '{"level":50,', "[1]", "plain text", TWO[1], { schema: "veto.manifest.v1" });
    const { findings, sources } = await scanText(text);
    expect(findings).toMatchObject([{ count: 2 }]);
    expect(sources).toMatchObject([{ failure: 2, malformed: 5, malformed_lines: [1, 4, 5, 6, 8] }]);
  });

  test.each(["\nnot json\nat all", "{\n", '{\n  "cut": ['])("%j, with nothing else, is an error", async (text) => {
    await expect(scanText(text)).rejects.toThrow(/^stdin: (all of it is malformed|an indented document)/);
  });

  test("an empty log has no findings", async () => {
    expect((await scanText("\n")).findings).toEqual([]);
  });

  test("a BOM, CRLF, no last newline and any cut into pieces change nothing", async () => {
    const saved = `\uFEFF${lines(...TWO)
      .replaceAll("\n", "\r\n")
      .trimEnd()}`;
    const clean = await scanText(lines(...TWO));
    for (const pieceBytes of [1, 7, 1000]) expect(await scanText(saved, { pieceBytes })).toEqual(clean);
  });

  test("a line past the limit is malformed, and the next is read", async () => {
    const { sources } = await scanText(lines(failure("x".repeat(MAX_LINE_BYTES), "a"), ...TWO));
    expect(sources).toMatchObject([{ failure: 2, malformed_lines: [1] }]);
  });
});

describe("mac's scan reports", () => {
  const candidate = (id, tasks, rest = {}) => ({
    kind: "repeated_failure",
    signature: `action:build:keyerror lease ${id} has no owner after <n> tries`,
    severity: "error",
    count: tasks.length * 10,
    window: { first_seen_at: null, last_seen_at: "2026-01-01T00:00:00.000000+00:00" },
    dimensions: { tasks: tasks.map((name) => ({ name, count: 10 })), agents: [{ name: `agent-${id}`, count: 1 }] },
    evidence: [
      { source: "mac.action_events", task_id: tasks[0], excerpt: `KeyError: Lease ${id} has No Owner after 3 tries` },
    ],
    ...rest,
  });
  const report = (...candidates) => ({ candidates, schema: "mac.dream_failure_scan.v1" });

  test.each([0, 2])("candidates that ids had split are one finding (indented by %i)", async (indent) => {
    const given = report(
      candidate("9f3a", ["t1"]),
      candidate("9f3a", ["t1"], { kind: "test_failure" }),
      candidate("77b1", ["t1", "t2"]),
      candidate("x", ["t3"], { kind: "tool_or_skill_name", severity: "info" }),
      { kind: "test_failure" },
    );
    const { findings, sources } = await scanText(JSON.stringify(given, null, indent));
    expect(findings).toMatchObject([
      {
        signature: "action:build:keyerror lease <*> has no owner after <*> tries",
        count: 30,
        origins: 2,
        confidence: "medium",
        symptom: "has No Owner after",
        source: "mac",
      },
    ]);
    expect(sources).toMatchObject([{ failure: 2, ignored: 2, malformed_lines: [5] }]);
  });

  test("rows from a finding's own task do not count", async () => {
    const own = "finding-0123456789abcdef-x";
    const { findings } = await scanText(lines(report(candidate("a1", [own]), candidate("b2", [own, "t1"]))));
    expect(findings).toMatchObject([{ count: 10, origins: 1, evidence: [] }]);
  });

  test("a report with no list of candidates is an error, and one with an empty list is not", async () => {
    await expect(scanText(lines({ schema: "mac.dream_failure_scan.v1" }))).rejects.toThrow("no list of candidates");
    await expect(scanText(lines(report(candidate("a", ["t"], { count: "3" }))))).rejects.toThrow(
      "candidate 1 has no valid count",
    );
    expect((await scanText(lines(report()))).findings).toEqual([]);
  });
});
