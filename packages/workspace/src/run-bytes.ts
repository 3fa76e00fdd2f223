import { identityOf, type TestResult } from "@veto/reports";
import { z } from "zod";
import type { Run } from "./run.ts";

const testSchema = z.object({
  suite: z.string(),
  name: z.string(),
  passed: z.int(),
  failed: z.int(),
  skipped: z.int(),
  flaky: z.boolean(),
  message: z.string().optional(),
  standIn: z.enum(["setup", "teardown"]).optional(),
  file: z.string().optional(),
  line: z.int().optional(),
  excerpt: z.string().optional(),
});

const runSchema = z.object({
  exitCode: z.int().nullable(),
  durationMs: z.number(),
  unexplained: z.boolean(),
  log: z.base64(),
  tests: z.array(testSchema).optional(),
});

/** For another worker. Only a run that came to its own end, with a report that could be read, says the same there. */
export function runToBytes(run: Run): Uint8Array | undefined {
  const { ending, exitCode, durationMs, unexplained, log, report } = run;
  if (ending !== "exited" || report?.problem !== undefined || run.coverage || run.recovered) return undefined;
  const tests = report && [...report.value.values()];
  return Buffer.from(JSON.stringify({ exitCode, durationMs, unexplained, log: log.toString("base64"), tests }));
}

export function runFromBytes(bytes: Uint8Array): Run {
  const { log, tests, ...run } = runSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  const results = tests?.map((test): [string, TestResult] => [
    identityOf(test),
    { ...test, message: test.message, standIn: test.standIn },
  ]);
  return { ...run, ending: "exited", log: Buffer.from(log, "base64"), report: results && { value: new Map(results) } };
}
