import { assertBounded, InputError, LIMITS, messageOf } from "@veto/core";
import { LosslessNumber, parse } from "lossless-json";

export const MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;

export type JsonObject = Record<string, unknown>;

export interface Layout {
  /** Python's `ensure_ascii`. */
  ascii: boolean;
  /** Two spaces a level. Without it there is no white space at all. */
  indented?: boolean;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber);
}

/** Reads a JSON object whose numbers stay as Python would write them back: `1.0` is not `1`. Throws InputError. */
export function readObject(bytes: Uint8Array, what: string): JsonObject {
  if (bytes.length > MAX_DOCUMENT_BYTES) throw new InputError(`${what} is over ${MAX_DOCUMENT_BYTES >> 20} MB`);
  const tooDeep = `${what} is nested more than ${LIMITS.nesting} levels deep`;
  let value: unknown;
  try {
    value = parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes), null, toPythonNumber);
  } catch (error) {
    throw new InputError(error instanceof RangeError ? tooDeep : `${what} is not JSON: ${messageOf(error)}`);
  }
  if (!isObject(value)) throw new InputError(`${what} is not a JSON object`);
  assertBounded(value, what);
  return value;
}

function toPythonNumber(text: string): LosslessNumber {
  if (/[.e]/i.test(text)) return float(Number(text));
  return new LosslessNumber(text === "-0" ? "0" : text);
}

/** A number that is written as Python writes a float. */
export function float(value: number): LosslessNumber {
  if (!Number.isFinite(value)) throw new Error("a number is too large for a float");
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e16)) {
    return new LosslessNumber(value.toExponential().replace(/e([+-])(\d)$/, "e$10$2"));
  }
  const digits = Object.is(value, -0) ? "-0" : String(value);
  return new LosslessNumber(Number.isInteger(value) ? `${digits}.0` : digits);
}

/** Python's `json.dumps(value, sort_keys=True)`. Members that are `undefined` are left out. */
export function dumps(value: unknown, { ascii, indented }: Layout): string {
  const text = write(value, indented ? "\n" : undefined);
  if (!ascii) return text;
  return text.replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function write(value: unknown, margin: string | undefined): string {
  if (value instanceof LosslessNumber) return value.value;
  const inner = margin && `${margin}  `;
  const enclose = (open: string, parts: string[], close: string): string =>
    inner && parts.length > 0
      ? `${open}${inner}${parts.join(`,${inner}`)}${margin}${close}`
      : `${open}${parts}${close}`;
  if (Array.isArray(value))
    return enclose(
      "[",
      value.map((item) => write(item, inner)),
      "]",
    );
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort(byCodePoint)
    .map((key) => `${JSON.stringify(key)}:${inner ? " " : ""}${write(value[key], inner)}`);
  return enclose("{", members, "}");
}

/** Python's order of strings. JavaScript's own is by UTF-16 units, which puts an emoji before U+FF5E. */
export function byCodePoint(a: string, b: string): number {
  for (let index = 0; index < a.length && index < b.length; index += 1) {
    const difference = (a.codePointAt(index) ?? 0) - (b.codePointAt(index) ?? 0);
    if (difference !== 0) return difference;
  }
  return a.length - b.length;
}
