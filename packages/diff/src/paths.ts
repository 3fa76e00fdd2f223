import { excerpt, fromBytes } from "./cursor.ts";
import { Refusal } from "./refusal.ts";

const MAX_PATH_BYTES = 4096;
/** HFS+ drops these from a name. */
const IGNORABLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** `.git` in any case, and as NTFS spells it: by its short name, with dots or spaces after it, or with a stream. */
const DOT_GIT = /(?:^|[/\\])(?:\.git|git~1)[. ]*(?:$|[/\\:])/i;

/** Nearly every path is like this, and one test of it is much quicker than all the others. */
const ORDINARY = /^\w[\w.-]*(?:\/\w[\w.-]*)*$/;

/** Refuses a name, with or without its prefix, that could mean anything but one file inside the tree. */
export function assertInsideTree(name: string, offset: number): void {
  const fault = faultOf(name);
  if (fault) throw new Refusal(offset, `the path ${excerpt(name)} ${fault}`);
}

function faultOf(name: string): string | undefined {
  if (name.length > MAX_PATH_BYTES) return `is longer than ${MAX_PATH_BYTES} bytes`;
  if (ORDINARY.test(name)) return undefined;
  if (name.includes("\0")) return "holds a NUL";
  if (/^(?:\/|[a-z]:\\)/i.test(name)) return "is absolute; make the diff from the tree's root";
  if (/(?:^|[/\\])\.\.(?:$|[/\\])/.test(name)) return "climbs out of the tree";
  if (/(?:^|\/)\.?(?:$|\/)/.test(name)) return "has an empty or a . segment";
  return DOT_GIT.test(fromBytes(name).replace(IGNORABLE, "")) ? "enters .git" : undefined;
}

/** The name after its first folder, as `git apply` reads it. */
export function withoutPrefix(name: string): string | undefined {
  const slash = name.indexOf("/");
  return slash < 0 ? undefined : name.slice(slash + 1);
}
