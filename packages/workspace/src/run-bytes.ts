import { identityOf, MEASURES, type TestResult } from "@veto/reports";
import { z } from "zod";
import { toJson } from "./reads.ts";
import type { Run } from "./run.ts";

export const mapSchema = <Key, Value>(key: z.ZodType<Key>, value: z.ZodType<Value>): z.ZodType<Map<Key, Value>> =>
  z.array(z.tuple([key, value])).transform((pairs) => new Map(pairs as [Key, Value][]));

export const listingSchema = mapSchema(z.string(), z.string());

const testSchema = z.looseObject({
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

const ratio = z.object({ covered: z.number(), total: z.number() }).optional();
const origin = z.union([z.enum(["relative", "import", "package"]), z.array(z.string())]);
const coverageSchema = z.object({
  ...Object.fromEntries(MEASURES.map((measure) => [measure, ratio])),
  files: mapSchema(z.string(), mapSchema(z.int(), z.boolean())).optional(),
  origins: mapSchema(z.string(), origin).optional(),
});

/** Reads what `storable` gives. */
export const storedRunSchema = z
  .object({
    exitCode: z.int().nullable(),
    durationMs: z.number(),
    unexplained: z.boolean(),
    log: z.base64(),
    tests: z.array(testSchema).optional(),
    coverage: coverageSchema.optional(),
    outputs: z.object({ name: z.uuid(), listing: listingSchema }).optional(),
  })
  .transform(({ log, tests, coverage, ...run }): Run => {
    const results = tests?.map((test): [string, TestResult] => [
      identityOf(test),
      { ...test, message: test.message, standIn: test.standIn },
    ]);
    const readings = { report: results && { value: new Map(results) }, coverage: coverage && { value: coverage } };
    return { ...run, ...readings, ending: "exited", log: Buffer.from(log, "base64") };
  });

/** For `toJson`. Only a run that came to its own end, with reports that could be read, says the same elsewhere. */
export function storable(run: Run): object | undefined {
  const { ending, exitCode, durationMs, unexplained, log, report, coverage, outputs } = run;
  if (ending !== "exited" || report?.problem !== undefined || coverage?.problem !== undefined || run.recovered)
    return undefined;
  const tests = report && [...report.value.values()];
  return { exitCode, durationMs, unexplained, log: log.toString("base64"), tests, coverage: coverage?.value, outputs };
}

export function runToBytes(run: Run): Uint8Array | undefined {
  const stored = storable(run);
  return stored && Buffer.from(toJson(stored));
}

export function runFromBytes(bytes: Uint8Array): Run {
  return storedRunSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
}
