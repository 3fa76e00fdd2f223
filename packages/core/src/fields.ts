import { z } from "zod";

export const digestSchema = z.string().regex(/^sha256:[0-9a-f]{64}$/, "expected sha256: and 64 lower-case hex digits");
export const blobRefSchema = z.strictObject({ blob: digestSchema });
export type BlobRef = z.infer<typeof blobRefSchema>;

export const DEFAULT_TENANT = "default";
export const tenantSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,62}$/, "expected up to 63 lower-case letters, digits, - and _");

/** Free text on one line. It is hashed or escaped wherever it would become a key or a path. */
export const nameSchema = z
  .string()
  .min(1)
  .max(200)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must not contain control characters")
  .refine((name) => name !== "." && name !== "..", "cannot be used in a URL");

/** One of `values`, typed in any letter case. */
export function choice<const Values extends readonly [string, ...string[]]>(
  values: Values,
): z.ZodType<Values[number], Values[number]> {
  const folded = z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(values),
  );
  return folded as z.ZodType<Values[number], Values[number]>;
}

export const commandSchema = z
  .string({ error: "expected a command as text (in YAML, put quotes around true, false and numbers)" })
  .max(32_768)
  .regex(/\S/, "must not be blank")
  .refine((command) => !command.includes("\0"), "must not contain a NUL");

export const refSchema = z
  .string({ error: "expected a hash or a ref as text (in YAML, put quotes around a hash that looks like a number)" })
  .min(1)
  .max(1024)
  .regex(/^(?!-)/, "must not start with -")
  .regex(/^[^\s\p{Cc}:*?[\\]*$/u, "is not a hash or a ref");
