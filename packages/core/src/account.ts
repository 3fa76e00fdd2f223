import { z } from "zod";

export const FILE_STATUSES = ["tested", "inert", "asked", "waived"] as const;
export type FileStatus = (typeof FILE_STATUSES)[number];

/** Why each changed file may pass. The blob `account` lists all the files. */
export const accountSchema = z.object({
  lines: z.object({ tested: z.int(), inert: z.int(), asked: z.int(), waived: z.int() }),
  /** The first 100, with those that were asked about first. */
  files: z.array(z.object({ path: z.string(), lines: z.int(), status: z.enum(FILE_STATUSES), why: z.string() })),
});
export type Account = z.infer<typeof accountSchema>;

/** Such as "312 lines: 290 tested, 18 harmless, 4 to read". */
export function accountLine({ lines: { tested, inert, asked, waived } }: Account): string {
  const total = tested + inert + asked + waived;
  const parts = Object.entries({ tested, harmless: inert, waived, "to read": asked }).filter(([, count]) => count > 0);
  const shares = parts.map(([name, count]) => `${count} ${name}`).join(", ");
  return `${total} ${total === 1 ? "line" : "lines"}${shares && `: ${shares}`}`;
}
