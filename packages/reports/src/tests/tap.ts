import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";
import { clipped } from "@veto/core";
import { Parser, type Result } from "tap-parser";
import { z } from "zod";
import { InvalidReport } from "../limits.ts";
import type { Recorder, Status } from "./results.ts";
import { splitTap, type TapStream } from "./tap-streams.ts";

interface Point {
  name: string;
  status: Status;
  message: string | undefined;
  /** The latest comment above it. */
  heading: { text: string } | undefined;
  subtests: Point[];
}

const LINES_AT_A_TIME = 2000;

export async function readTap(output: string, recorder: Recorder): Promise<void> {
  const streams = splitTap(output);
  if (streams.length === 0) throw new InvalidReport("holds no TAP");
  for (const stream of streams) {
    const points = await parse(stream);
    record(stream.byTape ? underHeadings(points) : points, "", recorder);
  }
}

async function parse({ lines }: TapStream): Promise<Point[]> {
  const parser = new Parser();
  const points = collect(parser);
  for (const [index, line] of lines.entries()) {
    parser.write(`${line}\n`);
    // A worker has locks to renew while it reads.
    if (index % LINES_AT_A_TIME === 0) await setImmediate();
  }
  parser.end();
  return points;
}

/** The list fills as the parser is fed. */
function collect(parser: Parser): Point[] {
  const points: Point[] = [];
  let subtests: Point[] = [];
  let heading: Point["heading"];
  parser.on("child", (child) => {
    subtests = collect(child);
  });
  parser.on("comment", (comment) => {
    heading = { text: comment.trim().slice(1) };
  });
  parser.on("assert", (result) => {
    points.push({ name: result.name, status: statusOf(result), message: messageOf(result), heading, subtests });
    subtests = [];
    // The parser keeps every point to find repeated numbers, which node:test writes and which mean nothing here.
    parser.pointsSeen.clear();
  });
  parser.on("extra", (text) => {
    // mocha writes a failure's message as plain lines below it.
    const last = points.at(-1);
    if (last?.status === "failed" && !text.trimStart().startsWith("---")) last.message ??= text;
  });
  parser.on("bailout", (reason) => {
    throw new InvalidReport(`bails out${reason ? `: ${clipped(String(reason), 200)}` : ""}`);
  });
  parser.on("complete", () => {
    // After a title that ends in {, the parser takes a failure's indented message for subtests.
    if (parser.parent && parser.syntheticPlan) return;
    if (parser.planStart === -1 || parser.syntheticPlan)
      throw new InvalidReport("is cut off: it has no plan, such as 1..3");
    const planned = parser.planEnd - parser.planStart + 1;
    if (planned !== points.length) throw new InvalidReport(`plans ${planned} tests and holds ${points.length}`);
    if (subtests.length > 0) throw new InvalidReport("is cut off: its last subtests belong to no test");
  });
  return points;
}

function statusOf({ ok, skip, todo }: Result): Status {
  if (todo || (skip && ok)) return "skipped";
  return ok ? "passed" : "failed";
}

const text = z.string().optional().catch(undefined);
const diagnosticsSchema = z.looseObject({
  message: text,
  error: z
    .union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)])
    .optional()
    .catch(undefined),
});

function messageOf({ ok, diag }: Result): string | undefined {
  const diagnostics = ok ? undefined : diagnosticsSchema.safeParse(diag).data;
  if (!diagnostics) return undefined;
  const { message, error, expected, actual } = diagnostics;
  return (
    error ??
    message ??
    ("expected" in diagnostics ? `expected ${inspect(expected)}, got ${inspect(actual)}` : undefined)
  );
}

/** In tape's TAP a point is one assertion, and the test is the comment above it. */
function underHeadings(assertions: Point[]): Point[] {
  const tests: Point[] = [];
  for (const assertion of assertions) {
    const { name, status, message, heading } = assertion;
    let test = tests.at(-1);
    if (!test || !heading || test.heading !== heading) {
      test = { ...assertion, name: heading?.text ?? name, status: "skipped" };
      tests.push(test);
    }
    if (status === "skipped" || test.status === "failed") continue;
    test.status = status;
    test.message = message ? `${name}: ${message}` : name;
  }
  return tests;
}

/** Says whether any of the points failed. */
function record(points: Point[], suite: string, recorder: Recorder, isSkipped = false): boolean {
  let anyFailed = false;
  for (const { name, message, subtests, status: ownStatus } of points) {
    const status = isSkipped ? "skipped" : ownStatus;
    if (subtests.length === 0) recorder.add({ suite, name, status, message });
    else if (record(subtests, recorder.nest(suite, name), recorder, status === "skipped")) anyFailed = true;
    else if (status === "failed") recorder.add({ suite, name, status, message, standIn: "teardown" });
    anyFailed ||= status === "failed";
  }
  return anyFailed;
}
