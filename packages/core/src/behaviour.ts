import { z } from "zod";

/** A call, and what the old and the new code make of it. */
export const witnessSchema = z.object({ call: z.string(), old: z.string(), new: z.string() });
export type Witness = z.infer<typeof witnessSchema>;

/** What running the old code against the new showed. */
export const behaviourSchema = z.object({
  /** The first few differences that a test pins, and that are therefore meant. */
  intended: z.array(witnessSchema.extend({ file: z.string() })),
});
export type Behaviour = z.infer<typeof behaviourSchema>;
