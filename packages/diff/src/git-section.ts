import { BINARY_NOTE, readBinaryPatch } from "./binary.ts";
import { type Cursor, excerpt } from "./cursor.ts";
import { type FileLine, NO_FILE, readFileLines } from "./file-lines.ts";
import { readMetadata } from "./git-metadata.ts";
import { readGitNames } from "./git-names.ts";
import { readHunks } from "./hunks.ts";
import { Refusal } from "./refusal.ts";
import { NO_BODY, type Section } from "./section.ts";

export const GIT_HEADER = "diff --git ";

/** Under SHA-1 and under SHA-256. */
const EMPTY_BLOBS = [
  "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
  "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
];

/** Reads one file's part of a diff that git wrote. */
export function readGitSection(cursor: Cursor): Section {
  const { offset, endsInCrlf: crlf } = cursor;
  const header = cursor.take().slice(GIT_HEADER.length);
  const { status, oldMode, newMode, index, moved } = readMetadata(cursor, offset);
  const { written, names, prefixed } = readGitNames(header, moved, offset);
  const section: Section = {
    offset,
    format: "git",
    status,
    oldName: names[0],
    newName: names[1],
    prefixed,
    quoted: header.includes('"'),
    crlf,
    oldMode,
    newMode,
    index,
    binary: false,
    body: NO_BODY,
  };
  if (cursor.at("--- ")) {
    const [before, after] = readFileLines(cursor, "git");
    assertNames(before, status === "added" ? NO_FILE : written[0]);
    assertNames(after, status === "deleted" ? NO_FILE : written[1]);
    section.body = readHunks(cursor, crlf);
  } else if (cursor.peek() === "GIT binary patch") {
    section.binary = true;
    section.body = readBinaryPatch(cursor);
  } else if (BINARY_NOTE.test(cursor.peek())) {
    if (index === undefined && !needsNoContent(section)) throw new Refusal(offset, "this header lacks its index line");
    section.binary = true;
    cursor.take();
  } else if (!needsNoContent(section)) {
    throw new Refusal(cursor.offset, `expected --- and +++ lines, and hunks, for ${excerpt(section.newName)}`);
  }
  return section;
}

function assertNames({ name, offset }: FileLine, expected: string): void {
  if (name === expected) return;
  throw new Refusal(offset, `this line names ${excerpt(name)}, but the file's header calls for ${excerpt(expected)}`);
}

/** Tells a header that is the whole change from one whose hunks were cut off. */
function needsNoContent({ status, index, oldMode, newMode }: Section): boolean {
  if (status === "deleted") return true;
  if (index === undefined) return status !== "modified" || oldMode !== newMode;
  const newBlob = index.slice(index.indexOf("..") + 2);
  return status === "added" && EMPTY_BLOBS.some((blob) => blob.startsWith(newBlob));
}
