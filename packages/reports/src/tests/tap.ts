import { setImmediate } from "node:timers/promises";
import { clipped } from "@veto/core";
import { type FinalResults, Parser, type Result } from "tap-parser";
import { InvalidReport } from "../limits.ts";
import { avaFiles } from "./ava.ts";
import type { Observation, Recorder } from "./recorder.ts";
import type { Status } from "./results.ts";
import { isScript, isTestScript } from "./stand-ins.ts";
import { type Failure, failureOf } from "./tap-diagnostics.ts";
import { checkPlan } from "./tap-plan.ts";
import { splitTap, type TapStream } from "./tap-streams.ts";

interface Point {
  id: number;
  name: string;
  status: Status | "todo";
  failure: Failure | undefined;
  /** The latest comment above it, in tape's output. */
  heading: { text: string } | undefined;
  subtests: Point[];
}

const NO_SUBTESTS: Point[] = [];
const PRINTED_LINES = 200;
const LINES_AT_A_TIME = 2000;

export async function readTap(output: string, recorder: Recorder): Promise<void> {
  const streams = splitTap(output);
  if (streams.length === 0) throw new InvalidReport("holds no TAP");
  for (const stream of streams) {
    const points = await parse(stream);
    const fileOf = stream.runner === "ava" ? avaFiles(recorder.tree) : fileInTitle;
    record(stream.runner === "tape" ? underHeadings(points) : points, { suite: "", fileOf }, recorder);
  }
}

async function parse({ lines, runner }: TapStream): Promise<Point[]> {
  const parser = new Parser();
  const points = collect(parser, runner);
  for (const [index, line] of lines.entries()) {
    parser.write(`${line}\n`);
    // A worker has locks to renew while it reads.
    if (index % LINES_AT_A_TIME === 0) await setImmediate();
  }
  parser.end();
  return points;
}

/** The list fills as the parser is fed. */
function collect(parser: Parser, runner: TapStream["runner"]): Point[] {
  const points: Point[] = [];
  let subtests = NO_SUBTESTS;
  let heading: Point["heading"];
  let printed: string[] = [];
  parser.on("child", (child) => {
    subtests = collect(child, runner);
  });
  parser.on("comment", (comment) => {
    const text = comment.trim().slice(1);
    if (runner === "tape") heading = { text };
    else if (!text.startsWith(" Subtest") && printed.push(text.slice(1)) > PRINTED_LINES) printed.shift();
  });
  parser.on("assert", (result) => {
    const { id, name, ok, diag } = result;
    const failure = ok ? undefined : failureOf(name, diag?.text, printed);
    points.push({ id, name, status: statusOf(result), failure, heading, subtests });
    subtests = NO_SUBTESTS;
    printed = [];
    // The parser keeps every point to find repeated numbers, which node:test and mocha write.
    parser.pointsSeen.clear();
  });
  parser.on("extra", (text) => {
    // mocha writes a failure's message and stack as plain lines below it.
    const failure = points.at(-1)?.failure;
    if (!failure || failure.stack !== undefined || text.trimStart().startsWith("---")) return;
    failure.detail = (failure.detail ?? "") + text;
  });
  parser.on("bailout", (reason) => {
    throw new InvalidReport(`bails out${reason ? `: ${clipped(String(reason), 200)}` : ""}`);
  });
  parser.on("complete", ({ failures }: FinalResults) => {
    if (failures.some(({ tapError }) => String(tapError).startsWith("Non-TAP"))) {
      throw new InvalidReport("holds a line that is not TAP, under `pragma +strict`");
    }
    // After a title that ends in {, the parser takes a failure's indented message for subtests.
    if (parser.parent && parser.syntheticPlan) return;
    // ava's plan leaves out failed hooks and crashes. Its summary shows that the run is whole.
    if (runner === "ava" && points.some(({ status }) => status === "failed")) return;
    checkPlan(parser, points, runner !== "node");
    if (subtests.length > 0) throw new InvalidReport("is cut off: its last subtests belong to no test");
  });
  return points;
}

function statusOf({ ok, skip, todo }: Result): Point["status"] {
  if (todo) return "todo";
  return !ok ? "failed" : skip ? "skipped" : "passed";
}

/** In tape's TAP a point is one assertion, and the test is the comment above it. */
function underHeadings(assertions: Point[]): Point[] {
  const tests: Point[] = [];
  for (const assertion of assertions) {
    const { name, status, failure, heading } = assertion;
    let test = tests.at(-1);
    if (!test || !heading || test.heading !== heading) {
      test = { ...assertion, name: heading?.text ?? name, status: "skipped" };
      tests.push(test);
    }
    if (status === "skipped" || status === "todo" || test.status === "failed") continue;
    test.status = status;
    const message = failure?.message ? `${name}: ${failure.message}` : name;
    test.failure = failure && { ...failure, message, detail: `${name}\n${failure.detail ?? ""}` };
  }
  return tests;
}

/** vitest and tap name an outermost point after its file, and node:test does for a file without tests. */
const fileInTitle = (title: string): string | undefined => (isTestScript(title) ? title : undefined);

interface Enclosing {
  suite: string;
  parent?: Point;
  fileOf(title: string): string | undefined;
}

/** Says whether any of the points failed. */
function record(points: Point[], { suite, parent, fileOf }: Enclosing, recorder: Recorder): boolean {
  let anyFailed = false;
  for (const point of points) {
    const { name, subtests } = point;
    // A todo excuses the failures inside it. A skip does not.
    if (parent?.status === "todo" || (parent?.status === "skipped" && point.status === "passed")) {
      point.status = parent.status;
    }
    const status = point.status === "todo" ? "skipped" : point.status;
    if (point.failure?.isCancelled && parent?.failure?.stack?.includes(":")) point.failure = parent.failure;
    const isFile = point.failure?.isProcess && isScript(name);
    const file = point.failure?.file ?? (isFile ? name : fileOf(name));
    const seen: Observation = { ...point.failure, suite, name, status, file };
    if (subtests.length === 0) recorder.add(isFile ? { ...seen, standIn: "setup" } : seen);
    else if (record(subtests, { suite: recorder.nest(suite, name), parent: point, fileOf: () => file }, recorder)) {
      anyFailed = true;
    } else if (status === "failed") {
      recorder.add({ ...seen, standIn: subtests.some((test) => test.status === "passed") ? "teardown" : "setup" });
    }
    anyFailed ||= status === "failed";
  }
  return anyFailed;
}
