import { isTypeChange } from "./consistency.ts";
import { fromBytes } from "./cursor.ts";
import { withoutPrefix } from "./paths.ts";
import type { Section, Status } from "./section.ts";

export interface FileDiff {
  /** A deleted file's is its old one. */
  path: string;
  /** The name before the change. Null for an added file. */
  oldPath: string | null;
  /** Paths that `git apply` or `patch` could take this file for, if they were given the diff as it was written. */
  aliases: string[];
  status: Status;
  binary: boolean;
  added: number;
  removed: number;
  hunks: number;
  /** As git writes them: 120000 is a link, 160000 a submodule. Undefined where the diff does not say. */
  oldMode: string | undefined;
  newMode: string | undefined;
  format: "git" | "plain";
  quoted: boolean;
}

/** One entry for each file of a commit, as `git diff --numstat` has. */
export function filesOf(sections: Section[]): FileDiff[] {
  return sections.flatMap((section, position) => {
    const next = sections[position + 1];
    if (isTypeChange(sections[position - 1], section)) return [];
    return next && isTypeChange(section, next) ? toTypeChange(section, next) : toFile(section);
  });
}

function toFile(section: Section): FileDiff {
  const { status, oldName, newName, binary, body, oldMode, newMode, format, quoted } = section;
  return {
    path: fromBytes(newName),
    oldPath: status === "added" ? null : fromBytes(oldName),
    aliases: aliasesOf(section),
    status,
    binary,
    added: body.added,
    removed: body.removed,
    hunks: body.hunks,
    oldMode,
    newMode,
    format,
    quoted,
  };
}

function toTypeChange(deletion: Section, addition: Section): FileDiff {
  const binary = deletion.binary || addition.binary;
  return {
    ...toFile(deletion),
    status: "modified",
    binary,
    added: binary ? 0 : addition.body.added,
    removed: binary ? 0 : deletion.body.removed,
    hunks: deletion.body.hunks + addition.body.hunks,
    newMode: addition.newMode,
  };
}

function aliasesOf({ prefixed, oldName, newName, otherName }: Section): string[] {
  if (prefixed && otherName === undefined) return [];
  const others = otherName === undefined ? [] : [otherName];
  const stripped = prefixed
    ? []
    : [...new Set([oldName, newName, ...others])].flatMap((name) => withoutPrefix(name) ?? []);
  return [...others, ...stripped].map(fromBytes);
}
