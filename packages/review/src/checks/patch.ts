import { counted, named } from "@veto/core";
import { type DiffContext, objecting, passing, type Seen } from "./check.ts";

export async function patch({ rules, files }: DiffContext): Promise<Seen> {
  const { must_add, must_remove } = rules.patch;
  const diff = must_add.length + must_remove.length > 0 ? await files.diff() : undefined;
  const notAdded = must_add.filter((text) => !diff?.includes("added", text));
  const notRemoved = must_remove.filter((text) => !diff?.includes("removed", text));
  if (notAdded.length + notRemoved.length === 0) return passing(`changes ${counted(files.count, "file", "files")}`);
  const unmet = [
    notAdded.length > 0 && `no added line contains ${named(notAdded)}`,
    notRemoved.length > 0 && `no removed line contains ${named(notRemoved)}`,
  ];
  return objecting("patch_expectation_unmet", unmet.filter(Boolean).join("; "));
}
