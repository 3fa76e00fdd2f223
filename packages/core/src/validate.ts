import type { z } from "zod";
import { InputError, TooLargeError } from "./errors.ts";
import { LIMITS } from "./limits.ts";

const ISSUES_SHOWN = 5;

/** Parses `value`, or throws an InputError that names each field at fault. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  what: string,
  maxValues?: number,
): z.output<Schema> {
  assertBounded(value, what, maxValues);
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const { issues } = result.error;
  const more = issues.length > ISSUES_SHOWN ? `; and ${issues.length - ISSUES_SHOWN} more` : "";
  throw new InputError(`${what}: ${issues.slice(0, ISSUES_SHOWN).map(describe).join("; ")}${more}`);
}

function describe(issue: z.core.$ZodIssue): string {
  const field = (...rest: string[]): string => [...issue.path.map(String), ...rest].join(".").slice(0, 200);
  if (issue.code === "unrecognized_keys") {
    return `unknown field ${issue.keys
      .slice(0, ISSUES_SHOWN)
      .map((key) => JSON.stringify(field(key)))
      .join(", ")}`;
  }
  if (issue.path.length === 0) return issue.message;
  if (issue.code !== "custom" && issue.input === undefined) return `${field()} is required`;
  return `${field()}: ${issue.message.replace(/^Invalid (input|option): /, "")}`;
}

/** Comes before the schema, which would spend time and memory on an issue for each of a million bad values. */
export function assertBounded(root: unknown, what: string, maxValues = Number.POSITIVE_INFINITY): void {
  let count = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++count > maxValues) throw new TooLargeError(`${what}: holds more than ${maxValues} values`);
    if (value === null || typeof value !== "object") return;
    if (depth === LIMITS.nesting) throw new InputError(`${what}: nested more than ${LIMITS.nesting} levels deep`);
    for (const member of Array.isArray(value) ? value : Object.values(value)) visit(member, depth + 1);
  };
  visit(root, 0);
}
