import type { Check, Policy } from "@veto/core";
import type { Diff, DiffError } from "@veto/diff";
import { named, objecting, passing } from "./check.ts";

export function hasPatchRules({ must_add, must_remove }: Policy["patch"]): boolean {
  return must_add.length + must_remove.length > 0;
}

export function checkPatchRules({ must_add, must_remove }: Policy["patch"], diff: Diff): Check {
  const notAdded = must_add.filter((text) => !diff.includes("added", text));
  const notRemoved = must_remove.filter((text) => !diff.includes("removed", text));
  if (notAdded.length + notRemoved.length === 0) return changesFiles(diff.files.length);
  const unmet = [
    notAdded.length > 0 && `no added line holds ${named(notAdded)}`,
    notRemoved.length > 0 && `no removed line holds ${named(notRemoved)}`,
  ];
  return objecting("patch", "patch_expectation_unmet", unmet.filter(Boolean).join("; "));
}

export function changesFiles(count: number): Check {
  return passing("patch", `changes ${count} ${count === 1 ? "file" : "files"}`);
}

export function unreadablePatch({ code, line, message }: DiffError): Check {
  const isAboutLine = code === "patch_malformed" || code === "patch_unsupported";
  return objecting("patch", code, isAboutLine ? `line ${line}: ${message}` : message);
}
