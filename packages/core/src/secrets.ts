import { z } from "zod";
import { repoSchema } from "./repo.ts";

export const SECRET_BYTES = 16 * 1024;
/** Masking a shorter one would blank out ordinary words, in logs and in the files that bootstrap installs. */
const LEAST_LENGTH = 4;

export const secretNameSchema = z.string().regex(/^[a-z_]\w{0,199}$/i, "expected a variable's name, such as NPM_TOKEN");

/** The query of `DELETE /v1/secrets`. */
export const secretKeySchema = z.strictObject({ repo: repoSchema, name: secretNameSchema });
export type SecretKey = z.infer<typeof secretKeySchema>;

/** `PUT /v1/secrets` */
export const secretRequestSchema = secretKeySchema.extend({
  value: z
    .string()
    .refine(
      (value) => value.trim().length >= LEAST_LENGTH,
      `must have at least ${LEAST_LENGTH} characters, since a shorter one cannot be masked`,
    )
    .refine((value) => new TextEncoder().encode(value).length <= SECRET_BYTES, `is over ${SECRET_BYTES / 1024} KB`)
    .refine((value) => !/[\0\p{Surrogate}]/u.test(value), "must be text with no NUL; encode other data as base64"),
});
export type SecretRequest = z.infer<typeof secretRequestSchema>;

/** All that is ever shown of a secret. */
export const secretInfoSchema = z.object({
  repo: z.string(),
  name: z.string(),
  set_by: z.string(),
  set_at: z.iso.datetime(),
});
export type SecretInfo = z.infer<typeof secretInfoSchema>;
/** `GET /v1/secrets` */
export const secretsSchema = z.object({ secrets: z.array(secretInfoSchema) });

/** A secret as a worker holds it. `version` changes with each write, and says nothing about the value. */
export interface Secret {
  name: string;
  value: string;
  version: string;
}

export type SecretReading = Secret | { name: string; unreadable: string };
