import { z } from "zod";
import { witnessSchema } from "./behaviour.ts";
import { digestOf } from "./digest.ts";
import { digestSchema } from "./fields.ts";

/** Something that alters what the base's tests promise, or how that is checked, for a person to read. */
export const signoffItemSchema = z.object({
  item: digestSchema,
  kind: z.string(),
  name: z.string(),
  file: z.string().optional(),
  /** Every changed file that it is about, where that is more than `file`. Their owners may answer it. */
  files: z.array(z.string()).optional(),
  line: z.int().optional(),
  message: z.string(),
  excerpt: z.string(),
  witness: witnessSchema.optional(),
});
export type SignoffItem = z.infer<typeof signoffItemSchema>;

/** A maintainer's answer to one item. */
export const signoffSchema = z.object({ item: digestSchema, by: z.string(), why: z.string(), at: z.iso.datetime() });
export type Signoff = z.infer<typeof signoffSchema>;

/** `needed` holds the items that are still open, and `given` the others, each with its answer. */
export const signoffStateSchema = z.object({
  needed: z.array(signoffItemSchema),
  given: z.array(signoffItemSchema.extend(signoffSchema.shape)),
});
export type SignoffState = z.infer<typeof signoffStateSchema>;

const EXCERPT_CHARS = 4000;

/**
 * The digest covers `substance`: all that a person would read for the item, and nothing that a rebase or an unrelated
 * push would alter, such as a line's number.
 */
export function signoffItem(fields: Omit<SignoffItem, "item">, substance: unknown): SignoffItem {
  const { kind, file, excerpt } = fields;
  const shown =
    excerpt.length > EXCERPT_CHARS ? `${excerpt.slice(0, EXCERPT_CHARS)}\n… (the diff has the rest)` : excerpt;
  return { item: digestOf({ kind, file, substance }), ...fields, excerpt: shown };
}
