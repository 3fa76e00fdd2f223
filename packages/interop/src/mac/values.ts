import { LosslessNumber } from "lossless-json";
import { dumps, isObject } from "../python/json.ts";

/** Python's truth, in which `[]`, `{}` and `0.0` are false. */
export function isTruthy(value: unknown): boolean {
  if (value instanceof LosslessNumber) return Number(value.value) !== 0;
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** How mac reads a field: as trimmed text, and empty where Python calls it false. */
export function textOf(value: unknown): string {
  if (!isTruthy(value)) return "";
  return typeof value === "string" ? value.trim() : dumps(value, { ascii: false });
}

/** What lies at a dotted path, if every step on the way is an object. */
export function valueAt(value: unknown, path: string): unknown {
  return path.split(".").reduce((outer, key) => (isObject(outer) ? outer[key] : undefined), value);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function statusOf(passed: boolean): "pass" | "fail" {
  return passed ? "pass" : "fail";
}
