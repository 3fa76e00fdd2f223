import { z } from "zod";

/** A call, and what the old and the new code make of it. */
export const witnessSchema = z.object({ call: z.string(), old: z.string(), new: z.string() });
export type Witness = z.infer<typeof witnessSchema>;

/** What running the old code against the new showed. */
export const behaviourSchema = z.object({
  /** The first few differences that a test pins, and that are therefore meant. */
  intended: z.array(witnessSchema.extend({ file: z.string() })),
  /** On how many calls the two agree. */
  calls: z.int().optional(),
  /** The first few edited functions that were not compared. That is no question, and no evidence. */
  uncompared: z.array(z.object({ file: z.string(), name: z.string(), why: z.string() })).optional(),
});
export type Behaviour = z.infer<typeof behaviourSchema>;
