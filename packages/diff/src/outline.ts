import { BINARY_NOTE } from "./binary.ts";
import { type Cursor, endOfLine, excerpt } from "./cursor.ts";
import { METADATA } from "./git-metadata.ts";
import { GIT_HEADER, readGitSection } from "./git-section.ts";
import { readPlainBinaryNote, readPlainSection } from "./plain-section.ts";
import { Refusal } from "./refusal.ts";
import type { Section } from "./section.ts";

const BOM = "\xef\xbb\xbf";
const NEXT_MAIL = /^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001/;
const FIRST_MAIL_HEADER = /^(?:From \S+@|(?:From|Subject|Date|Return-Path|Received|Delivered-To|Message-Id): )/i;
const ENCODED_MAIL = /^Content-Transfer-Encoding: *(?:quoted-printable|base64)/i;
const MAIL_FOOTER = /^(?:-- ?$|base-commit: )/;
/** What diff, svn and Markdown put between files. */
const FILLER = /^(?:[ \t]*$|diff -(?!-git)|Only in |Common subdirectories: |Index: |={20}|```)/;

/**
 * What may stand outside a file's section: anything in a mail's `message`; in `prose`, all that is not like a line of
 * a diff; `between` files, only filler. There, a line is more likely to have fallen out of a hunk than to be a remark.
 */
type Place = "message" | "prose" | "between";

export interface Outline {
  /** The sections of each mail in turn. A diff that is not mail is one commit. */
  commits: Section[][];
  /** Nothing stands before, between or after the sections. */
  bare: boolean;
}

/** Finds the sections of a diff, and vouches for every line that is in none. */
export function readOutline(cursor: Cursor): Outline {
  const commits: Section[][] = [];
  let sections: Section[] = [];
  let bare = !cursor.at(BOM);
  if (!bare) cursor.offset += BOM.length;
  let inMail = FIRST_MAIL_HEADER.test(cursor.peek());
  let place: Place = inMail ? "message" : "prose";
  while (!cursor.done) {
    const section = readSection(cursor, place, sections.at(-1));
    if (section) {
      if (sections.push(section) === 1) commits.push(sections);
      place = "between";
      continue;
    }
    bare = false;
    const { offset } = cursor;
    const line = cursor.take();
    if (NEXT_MAIL.test(line)) {
      sections = [];
      inMail = true;
      place = "message";
    } else if (place === "between" && (inMail ? MAIL_FOOTER : /^commit [0-9a-f]{40}/).test(line)) place = "prose";
    else if (line !== "") assertHarmless(line, place, offset);
  }
  return { commits, bare };
}

function readSection(cursor: Cursor, place: Place, previous: Section | undefined): Section | undefined {
  if (cursor.at(GIT_HEADER)) return readGitSection(cursor);
  if (cursor.at("--- ") && cursor.text.startsWith("+++ ", endOfLine(cursor.text, cursor.offset) + 1)) {
    return readPlainSection(cursor, previous);
  }
  if (place === "message" || !cursor.at("Binary files ") || !BINARY_NOTE.test(cursor.peek())) return undefined;
  return readPlainBinaryNote(cursor, previous);
}

function assertHarmless(line: string, place: Place, offset: number): void {
  const unsupported = unsupportedFormOf(line, place);
  if (unsupported) throw new Refusal(offset, unsupported, "patch_unsupported");
  if (line.startsWith("@@ -")) throw new Refusal(offset, "a hunk with no file header, or with a gap before it");
  if (place === "message" || FILLER.test(line) || (place === "prose" && /^(?:---|-- ?)$/.test(line))) return;
  const kind = line.startsWith("+") ? "an added line" : line.startsWith("-") ? "a removed line" : undefined;
  if (kind) throw new Refusal(offset, `${kind} outside a hunk: ${excerpt(line)}`);
  if (place === "between" || METADATA.test(line)) {
    throw new Refusal(offset, `${excerpt(line)} belongs to no header and no hunk`);
  }
}

function unsupportedFormOf(line: string, place: Place): string | undefined {
  if (/^diff --(?:cc|combined) /.test(line)) return "a combined diff of a merge; compare it with one parent instead";
  if (place === "message") {
    return ENCODED_MAIL.test(line) ? "the mail's body is encoded; decode it with git mailinfo" : undefined;
  }
  if (line.startsWith("\x1b[")) return "the diff holds colour codes; make it with --no-color";
  if (line.startsWith("*** ")) return "not a unified diff; make it with git diff or diff -u";
  return /^Submodule .* [0-9a-f]{7,64}\.\./.test(line) ? "a submodule's log; use --submodule=short" : undefined;
}
