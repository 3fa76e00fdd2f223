import { assignmentSchema, resolvedCommitsSchema } from "@veto/core";
import { z } from "zod";

/** One run that a review asks of another worker. */
export const orderSchema = z.object({
  assignment: assignmentSchema,
  resolved: resolvedCommitsSchema,
  step: z.string(),
  side: z.enum(["base", "head"]),
  /** Of the tree, the policy and the toolchain. A worker that arrives at another leaves the run to the review. */
  fingerprint: z.string(),
  run: z.string(),
  timeout_s: z.number(),
  /** A mutant's files, in base64. */
  edits: z.array(z.object({ path: z.string(), content: z.base64(), executable: z.boolean() })),
});
export type Order = z.infer<typeof orderSchema>;
