import type { z } from "zod";
import { InputError } from "./errors.ts";
import { LIMITS } from "./limits.ts";

const ISSUES_SHOWN = 5;

/** Parses `value`, or throws an InputError that names each field at fault. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  if (nestsDeeperThan(value, LIMITS.nesting)) {
    throw new InputError(`${what}: nested more than ${LIMITS.nesting} levels deep`);
  }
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

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (value === null || typeof value !== "object") return false;
  return levels === 0 || Object.values(value).some((member) => nestsDeeperThan(member, levels - 1));
}
