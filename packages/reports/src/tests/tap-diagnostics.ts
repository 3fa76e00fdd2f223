import { inspect } from "node:util";
import { parse } from "yaml";
import { z } from "zod";
import type { Observation } from "./recorder.ts";

export type Failure = Pick<Observation, "message" | "detail" | "stack" | "file" | "line" | "standIn"> & {
  /** node:test gives the cause to the enclosing suite. */
  isCancelled?: boolean;
  /** The point stands for a whole process. */
  isProcess?: boolean;
};

const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = optional(z.string());
const line = optional(z.number());

/** TAP gives its YAML no schema. These are the keys of node:test, tap, tape, ava and vitest. */
const diagnosticsSchema = z.looseObject({
  name: text,
  message: text,
  error: optional(z.union([z.string(), z.object({ name: text, message: z.string() })])),
  diff: text,
  details: optional(z.record(z.string(), z.string())),
  stack: text,
  exitCode: optional(z.number()),
  location: text,
  at: optional(z.union([z.string(), z.object({ fileName: text, file: text, lineNumber: line, line })])),
});
type Diagnostics = z.output<typeof diagnosticsSchema>;

/** `printed` is what stands in the comments above the point, where node:test puts the error of a file that died. */
export function failureOf(title: string, yaml: string | undefined, printed: string[]): Failure {
  const diagnostics = diagnosticsSchema.safeParse(yaml && yamlOrNothing(yaml)).data;
  if (!diagnostics) return {};
  const { error, expected, actual, exitCode, at, location, stack = "" } = diagnostics;
  const [name, said] =
    typeof error === "object" ? [error.name, error.message] : [diagnostics.name, error ?? diagnostics.message];
  const compared = "expected" in diagnostics ? `expected ${inspect(expected)}, got ${inspect(actual)}` : undefined;
  const heading = said && name && !said.startsWith(name) ? `${name}: ${said}` : said;
  const hasDied = "exitCode" in diagnostics && printed.length > 0;
  // ava names an uncaught exception by the first line of its stack: the error itself, or a syntax error's place.
  const isPlace = name !== undefined && /^\S+\.[cm]?[jt]s:\d+$/.test(title);
  const isUncaught = isPlace || title === `${name}: ${said}`;
  const [, file, declared] = /^(.+):(\d+):\d+$/.exec(isPlace ? `${title}:1` : (location ?? "")) ?? [];
  const place = typeof at === "object" ? `${at.fileName ?? at.file}:${at.lineNumber ?? at.line}:1` : at;
  return {
    message: said || compared || (exitCode ? `It exits with ${exitCode}.` : undefined),
    detail: (hasDied ? printed : [heading ?? [], differenceOf(diagnostics, said)].flat()).join("\n"),
    stack: [...(place ?? "").split("\n").map((frame) => `at ${frame}`), stack].join("\n"),
    file,
    line: Number(declared) || undefined,
    standIn: isUncaught ? "setup" : undefined,
    isProcess: "exitCode" in diagnostics,
    isCancelled: diagnostics.failureType === "cancelledByParent",
  };
}

function yamlOrNothing(yaml: string): unknown {
  try {
    return parse(yaml, { logLevel: "error", uniqueKeys: false });
  } catch {
    return undefined;
  }
}

function differenceOf(diagnostics: Diagnostics, said: string | undefined): string[] {
  const { diff, details, expected, actual } = diagnostics;
  if (diff) return [diff];
  if (details) return Object.entries(details).flat();
  // node:test's message holds its diff.
  if (!("expected" in diagnostics) || said?.includes("\n")) return [];
  const shown = (value: unknown): string => (typeof value === "string" ? value : inspect(value));
  return [`expected: ${shown(expected)}`, `actual: ${shown(actual)}`];
}
