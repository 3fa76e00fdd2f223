import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { InvalidReport } from "../limits.ts";
import type { Recorder } from "./recorder.ts";
import type { Status } from "./results.ts";
import { OUTSIDE } from "./stand-ins.ts";

const testSchema = z.object({
  title: z.string().optional(),
  ancestorTitles: z.array(z.string()).default([]),
  status: z.enum(["passed", "failed", "error", "pending", "skipped", "todo", "disabled", "focused"]),
  failureMessages: z.array(z.string()).nullish(),
  invocations: z.number().nullish(),
  location: z.object({ line: z.number() }).nullish(),
});
const fileSchema = z.object({
  name: z.string(),
  status: z.string().optional(),
  message: z.string().nullish(),
  assertionResults: z.array(testSchema),
});
const runSchema = z.object({
  success: z.boolean().optional(),
  wasInterrupted: z.boolean().optional(),
  testResults: z.array(z.object({ start: z.int(), end: z.int() })),
});

const START = /^\s*\{\s*"(?<vague>success|startTime)"|\{\s*"(?:num\w*Test\w*|testResults)"/g;
const FILE_ERROR = "● Test suite failed to run";

/** Reads what `jest --json` and `vitest --reporter=json` write. The outermost suite is the file. */
export async function readJest(output: string, recorder: Recorder): Promise<void> {
  let runs = 0;
  for (const json of objectsIn(output)) {
    const { success, wasInterrupted, testResults } = parsed(runSchema, json);
    if (wasInterrupted) throw new InvalidReport("comes from a run that was interrupted");
    let anyFailed = false;
    for (const { start, end } of testResults) {
      anyFailed = recordFile(parsed(fileSchema, jsonOf(output.slice(start, end))), recorder) || anyFailed;
      // A worker has locks to renew while it reads.
      await setImmediate();
    }
    if (success === false && !anyFailed && testResults.length > 0) {
      const message = "The run failed, although no test did.";
      recorder.add({ suite: "", name: OUTSIDE, status: "failed", message, standIn: "teardown" });
    }
    runs++;
  }
  if (runs === 0) throw new InvalidReport("holds no results of `jest --json`");
}

/** Says whether anything failed. */
function recordFile(written: z.output<typeof fileSchema>, recorder: Recorder): boolean {
  const file = written.name;
  const outer = recorder.nest("", file);
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const {
    title,
    ancestorTitles,
    failureMessages,
    invocations,
    location,
    status: said,
  } of written.assertionResults) {
    // jest-junit adds an entry with no title for the file's own error.
    if (title === undefined && written.status === "failed") continue;
    const status: Status = said === "passed" ? said : said === "failed" || said === "error" ? "failed" : "skipped";
    counts[status]++;
    recorder.add({
      suite: ancestorTitles.reduce((suite, inner) => recorder.nest(suite, inner), outer),
      name: title ?? "",
      status,
      file,
      line: location?.line,
      detail: failureMessages?.[0],
      // jest counts the attempts, and vitest keeps the errors of those that failed.
      flaky: (invocations ?? 1) > 1 || Boolean(failureMessages?.length),
    });
  }
  // jest's message repeats the tests' failures, each under a ●. vitest's holds only the file's own.
  const message = written.message ?? "";
  const detail = message.includes("●") ? message.split(FILE_ERROR)[1] : message || undefined;
  if (written.status !== "failed" || (counts.failed > 0 && detail === undefined)) return counts.failed > 0;
  const standIn = counts.passed + counts.failed === 0 || counts.skipped > 0 ? "setup" : "teardown";
  recorder.add({ suite: outer, name: file, status: "failed", file, detail: detail ?? "A hook failed.", standIn });
  return true;
}

function parsed<Schema extends z.ZodType>(schema: Schema, json: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(json);
  if (error) throw new InvalidReport(`is not jest's JSON, at ${error.issues[0]?.path.join(".").slice(0, 100)}`);
  return data;
}

/** The results among other output. A command that tests several packages prints several. */
function* objectsIn(output: string): Generator<unknown> {
  const start = new RegExp(START);
  for (let match = start.exec(output); match; match = start.exec(output)) {
    const { outline, end } = outlineAt(output, match.index);
    start.lastIndex = end;
    const json = jsonOf(outline);
    if (!match.groups?.vague || Object.hasOwn(Object(json), "testResults")) yield json;
  }
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidReport("is cut off or is not JSON");
  }
}

/** An object with the `start` and `end` of each inner object in its place, so that one file is in memory at a time. */
function outlineAt(text: string, start: number): { outline: string; end: number } {
  let outline = "";
  let from = start;
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === '"') inString = !inString;
    else if (!inString && char === "{" && ++depth === 2) {
      outline += `${text.slice(from, at)}{"start":${at},`;
    } else if (!inString && char === "}" && --depth <= 1) {
      if (depth === 0) return { outline: outline + text.slice(from, at + 1), end: at + 1 };
      from = at + 1;
      outline += `"end":${from}}`;
    }
  }
  throw new InvalidReport("is cut off");
}
