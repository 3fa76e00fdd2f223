import { messageOf } from "@veto/core";
import type { z } from "zod";
import { DamageError } from "./errors.ts";

/** Runs a reader of stored bytes, and takes any failure for damage to `what`. */
export function orDamaged<Value>(what: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new DamageError(`${what} is damaged in the store: ${messageOf(error)}`, { cause: error });
  }
}

export function parseStored<Schema extends z.ZodType>(schema: Schema, json: Buffer, what: string): z.output<Schema> {
  return orDamaged(what, () => schema.parse(JSON.parse(json.toString())));
}

/** For a record whose loss is safe: a damaged one counts as absent, and the next write replaces it. */
export function parseIfSound<Schema extends z.ZodType>(
  schema: Schema,
  json: Buffer | undefined,
): z.output<Schema> | undefined {
  try {
    return json && schema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}
