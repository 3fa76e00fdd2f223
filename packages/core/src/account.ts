import { z } from "zod";
import { digestOf } from "./digest.ts";
import { digestSchema } from "./fields.ts";
import { counted } from "./wording.ts";

export const FILE_STATUSES = ["tested", "inert", "asked", "waived"] as const;
export type FileStatus = (typeof FILE_STATUSES)[number];

export const ACCOUNT_FILES_SHOWN = 100;

const linesSchema = z.object({ tested: z.int(), inert: z.int(), asked: z.int(), waived: z.int() });
const fileSchema = z.object({ path: z.string(), lines: z.int(), status: z.enum(FILE_STATUSES), why: z.string() });

/** Stands for a list of files, however long. A deleted file goes by its old path, and any other by its new one. */
export const fileListSchema = z.object({ count: z.int(), digest: digestSchema });
export type FileList = z.infer<typeof fileListSchema>;

/** Why each changed file may pass. The blob `account` lists all the files. */
export const accountSchema = z.object({
  lines: linesSchema,
  /** The first 100, with those that were asked about first. */
  files: z.array(fileSchema),
  /** All of them. */
  covers: fileListSchema.optional(),
});
export type Account = z.infer<typeof accountSchema>;

const rangeSchema = z.object({
  side: z.enum(["head", "base"]),
  line: z.int(),
  endLine: z.int(),
  status: z.enum(FILE_STATUSES),
  /** The sign-off item that asks about these lines. */
  item: digestSchema.optional(),
});
export type AccountRange = z.infer<typeof rangeSchema>;

/** Its ranges hold each added and each removed line once. A file with no changed line of text counts as one line. */
export const accountBlobSchema = z.object({
  schema: z.literal("veto.account.v1"),
  lines: linesSchema,
  files: z.array(fileSchema.extend({ from: z.string().optional(), ranges: z.array(rangeSchema) })),
});
export type AccountBlob = z.infer<typeof accountBlobSchema>;

export function listFiles(paths: readonly string[]): FileList {
  return { count: paths.length, digest: digestOf(paths.toSorted()) };
}

/** Why a report's account cannot be passed on, if it cannot. `changed` is taken from the trees, before any check runs. */
export function faultInAccount(report: {
  account?: Account | undefined;
  changed?: FileList | undefined;
  checks: { objections: { item?: unknown }[] }[];
}): string | undefined {
  const { account, changed, checks } = report;
  if (!account || !changed) return "the report has no account of the changed files";
  const shown = account.files.map(({ path }) => path);
  const covers =
    changed.count > ACCOUNT_FILES_SHOWN && shown.length === ACCOUNT_FILES_SHOWN ? account.covers : listFiles(shown);
  if (covers?.digest !== changed.digest) return "the account leaves out a changed file";
  const isAsked = account.lines.asked > 0 || account.files.some(({ status }) => status === "asked");
  const hasItem = checks.some(({ objections }) => objections.some(({ item }) => item));
  return isAsked && !hasItem ? "the account has lines to read, and no item shows them" : undefined;
}

/** Such as "312 lines: 290 tested, 18 harmless, 4 to read". */
export function accountLine({ lines: { tested, inert, asked, waived } }: Account): string {
  const total = tested + inert + asked + waived;
  const parts = Object.entries({ tested, harmless: inert, waived, "to read": asked }).filter(([, count]) => count > 0);
  const shares = parts.map(([name, count]) => `${count} ${name}`).join(", ");
  return `${counted(total, "line", "lines")}${shares && `: ${shares}`}`;
}

/** What an approval or a pass rests on, in a sentence or two that claim no more than was checked. */
export function meaningOf(manifest: {
  outcome: string;
  account?: Account | undefined;
  run: { sandbox: string };
}): string {
  const reviewer = manifest.outcome === "approved" ? "The reviewer approves." : "No reviewer has approved.";
  if (!manifest.account) {
    const evidence = manifest.run.sandbox === "unused" ? "No test ran: the change was only read." : "No check objects.";
    return `${evidence} ${reviewer}`;
  }
  const { tested, inert, asked, waived } = manifest.account.lines;
  const grounds = Object.entries({ tested, harmless: inert, "signed off": asked, "waived unchecked": waived });
  const names = grounds.flatMap(([name, count]) => (count > 0 ? name : []));
  if (names.length === 0) return `No file is changed. ${reviewer}`;
  return `Each changed line is ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names)}. ${reviewer}`;
}
