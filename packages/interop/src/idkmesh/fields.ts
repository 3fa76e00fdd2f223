import { z } from "zod";

export const text = z.string();
export const name = z.string().min(1);
export const identifier = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._/-]{2,127}$/, "expected 3 to 128 lower-case letters, digits and . _ / -");
export const amount = z.number().min(0);
export const fraction = amount.max(1);
export const count = amount.refine(Number.isInteger, "expected a whole number");
export const ordinal = count.min(1);
export const moment = z
  .string()
  .toUpperCase()
  .pipe(z.iso.datetime({ offset: true }));
export const extensions = z.record(z.string(), z.unknown()).optional();
export const actorType = z.enum(["human", "agent", "system", "hybrid"]);
export const logType = z.enum(["stdout", "stderr", "trace", "tool_calls", "other"]);

export function setOf<Item extends z.ZodType<string>>(item: Item): z.ZodArray<Item> {
  return z.array(item).refine((items) => new Set(items).size === items.length, "must not contain an item twice");
}
