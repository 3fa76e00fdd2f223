import { excerpt } from "./cursor.ts";
import { typeOf } from "./git-metadata.ts";
import { Refusal } from "./refusal.ts";
import type { Section } from "./section.ts";

const LINK = "120000";

/** Refuses one commit's sections if they contradict themselves or each other. */
export function assertConsistent(sections: Section[]): void {
  const seen = new Set<string>();
  for (const [position, section] of sections.entries()) {
    const { offset, status, body, newName, prefixed } = section;
    const previous = sections[position - 1];
    if (body.hunks > 0 && status === "added" && !body.oldIsEmpty) throw new Refusal(offset, "a new file has old lines");
    if (body.hunks > 0 && status === "deleted" && !body.newIsEmpty) {
      throw new Refusal(offset, "a deleted file has new lines");
    }
    if (previous && previous.prefixed !== prefixed) {
      throw new Refusal(offset, "some names have a prefix such as a/ and some have none, so the paths are ambiguous");
    }
    if (seen.has(newName) && !isTypeChange(previous, section)) {
      throw new Refusal(offset, `${excerpt(newName)} is changed twice; make one diff of the whole change`);
    }
    seen.add(newName);
  }
  const note = sections.find(({ format, binary }) => format === "plain" && binary);
  if (note && sections.some(({ format }) => format === "git"))
    throw new Refusal(note.offset, "this line has no header");
  if (sections.some(({ newMode }) => newMode === LINK)) assertNothingBeyondLinks(sections);
}

/** git writes a file that becomes a link, or the like, as a deletion and then an addition. */
export function isTypeChange(first: Section | undefined, second: Section | undefined): boolean {
  if (first?.status !== "deleted" || second?.status !== "added" || first.newName !== second.newName) return false;
  return first.format === "git" && second.format === "git" && typeOf(first.oldMode) !== typeOf(second.newMode);
}

function assertNothingBeyondLinks(sections: Section[]): void {
  // With a slash after each name, whatever lies inside a path sorts straight after it.
  const written = sections
    .filter(({ status }) => status !== "deleted")
    .map((section) => ({ folder: `${section.newName}/`, section }))
    .sort((a, b) => (a.folder < b.folder ? -1 : 1));
  for (const [position, { folder, section }] of written.entries()) {
    const next = written[position + 1];
    if (section.newMode !== LINK || !next?.folder.startsWith(folder)) continue;
    throw new Refusal(next.section.offset, `the path ${excerpt(next.section.newName)} leads through a symbolic link`);
  }
}
