import { type Cursor, excerpt } from "./cursor.ts";
import { type FileLine, NO_FILE, readFileLines } from "./file-lines.ts";
import { readHunks } from "./hunks.ts";
import { assertInsideTree, withoutPrefix } from "./paths.ts";
import { unquote } from "./quoting.ts";
import { Refusal } from "./refusal.ts";
import { NO_BODY, type Section } from "./section.ts";

type Naming = Pick<Section, "otherName" | "prefixed"> & { name: string };

const USUAL_PREFIX = /^[ab]\//;

/** Reads one file's part of the output of `diff -u`. `previous` tells whether names have a prefix, if this one can't. */
export function readPlainSection(cursor: Cursor, previous: Section | undefined): Section {
  const { offset, endsInCrlf: crlf } = cursor;
  const [before, after] = readFileLines(cursor, "plain");
  const body = readHunks(cursor, crlf);
  const added = isAbsent(before, body.oldIsEmpty);
  const deleted = isAbsent(after, body.newIsEmpty);
  if (added && deleted) throw new Refusal(offset, "neither the --- line nor the +++ line names a file");
  return {
    ...sectionFor(namingOf(before.name, after.name, offset, previous), offset),
    status: added ? "added" : deleted ? "deleted" : "modified",
    quoted: before.quoted || after.quoted,
    crlf,
    body,
  };
}

/** Reads `Binary files A and B differ`, which is all that `diff -r` says of such a file. */
export function readPlainBinaryNote(cursor: Cursor, previous: Section | undefined): Section {
  const { offset } = cursor;
  const [before, after, surplus] = cursor.take().slice("Binary files ".length, -" differ".length).split(" and ", 3);
  if (!before || !after || surplus !== undefined) throw new Refusal(offset, "cannot tell this line's two names apart");
  return {
    ...sectionFor(namingOf(unquote(before, offset), unquote(after, offset), offset, previous), offset),
    binary: true,
  };
}

function sectionFor({ name, otherName, prefixed }: Naming, offset: number): Section {
  return {
    offset,
    format: "plain",
    status: "modified",
    oldName: name,
    newName: name,
    otherName,
    prefixed,
    quoted: false,
    crlf: false,
    binary: false,
    body: NO_BODY,
  };
}

/** `diff -N` gives an absent file its name, and the first moment of 1970. */
function isAbsent({ name, note }: FileLine, isEmpty: boolean): boolean {
  return name === NO_FILE || (isEmpty && /^19(?:69|70)-.{0,40}$/.test(note) && Date.parse(note) === 0);
}

function namingOf(first: string, second: string, offset: number, previous: Section | undefined): Naming {
  const [before, after] = [first, second].filter((name) => name !== NO_FILE).map((name) => checked(name, offset));
  if (before === undefined) throw new Refusal(offset, "neither name is a file's");
  const bare = withoutPrefix(before);
  if (after === undefined) {
    const prefixed = bare !== undefined && (previous?.prefixed ?? USUAL_PREFIX.test(before));
    return { name: prefixed ? bare : before, prefixed };
  }
  if (before === after) return { name: before, prefixed: false };
  if (bare !== undefined && bare === withoutPrefix(after)) return { name: bare, prefixed: true };
  if (USUAL_PREFIX.test(before) && USUAL_PREFIX.test(after)) {
    return { ...backupNaming(before.slice(2), after.slice(2), offset), prefixed: true };
  }
  if (bare === undefined && !after.includes("/") && !after.startsWith(before)) {
    return { name: after, otherName: before, prefixed: false };
  }
  return { ...backupNaming(before, after, offset), prefixed: false };
}

/** A file beside its copy, such as `main.c.orig` or `main.c~`. */
function backupNaming(before: string, after: string, offset: number): Omit<Naming, "prefixed"> {
  const [name, otherName] = before.length < after.length ? [before, after] : [after, before];
  if (otherName.startsWith(name) && !otherName.includes("/", name.length)) return { name, otherName };
  throw new Refusal(offset, `the headers name two files, ${excerpt(before)} and ${excerpt(after)}`);
}

function checked(written: string, offset: number): string {
  const name = written.replace(/^\.\//, "");
  assertInsideTree(name, offset);
  return name;
}
