import { type AccountBlob, type AccountRange, accountBlobSchema, type FileStatus, type Manifest } from "@veto/core";
import type { Api } from "../../data/api.ts";
import { type Live, useOnce } from "../../data/use-live.ts";

export type FileAccount = AccountBlob["files"][number];

/** A line that was asked about stands in one of three ways: open, ticked by this reader, or signed off. */
export type LineStatus = FileStatus | "ticked" | "given";

export const LINE_WORDS: Record<LineStatus, { label: string; mark: string; tone: string }> = {
  tested: { label: "Tested", mark: "✓", tone: "approved" },
  inert: { label: "Harmless", mark: "○", tone: "cancelled" },
  waived: { label: "Waived", mark: "–", tone: "repository" },
  asked: { label: "To read", mark: "!", tone: "inconclusive" },
  ticked: { label: "Ticked", mark: "☑", tone: "accent" },
  given: { label: "Signed off", mark: "☑", tone: "approved" },
};

/** By path. It is empty for a review that has no account. */
export function useAccount(api: Api, { id, artifacts }: Manifest): Live<Map<string, FileAccount>> {
  return useOnce(["account", id], async (signal) => {
    if (!artifacts.account) return new Map();
    const blob = await api.blob(id, artifacts.account, signal);
    const { files } = accountBlobSchema.parse(JSON.parse(await blob.text()));
    return new Map(files.map((file) => [file.path, file]));
  });
}

/** Finds the range that holds an added line, on the head, or a removed one, on the base. */
export function rangeFinder(
  account: FileAccount | undefined,
): (side: AccountRange["side"], line: number) => AccountRange | undefined {
  const byLine = { head: new Map<number, AccountRange>(), base: new Map<number, AccountRange>() };
  for (const range of account?.ranges ?? []) {
    for (let line = range.line; line <= range.endLine; line++) byLine[range.side].set(line, range);
  }
  return (side, line) => byLine[side].get(line);
}

/** A line that the account gives to no item is accepted only by all the items of its file. */
export function statusOfAsked(items: string[], { ticked, given }: { ticked: string[]; given: string[] }): LineStatus {
  const open = items.filter((item) => !given.includes(item));
  if (items.length > 0 && open.length === 0) return "given";
  return open.length > 0 && open.every((item) => ticked.includes(item)) ? "ticked" : "asked";
}
