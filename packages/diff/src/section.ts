export type Status = "added" | "deleted" | "modified" | "renamed" | "copied";
export type Side = "added" | "removed";

/** What follows a file's header: hunks, binary data or nothing. */
export interface Body {
  text: string;
  hunks: number;
  added: number;
  removed: number;
  /** Every hunk has an unchanged line to be placed by. */
  anchored: boolean;
  oldIsEmpty: boolean;
  newIsEmpty: boolean;
}

export const NO_BODY: Body = {
  text: "",
  hunks: 0,
  added: 0,
  removed: 0,
  anchored: true,
  oldIsEmpty: false,
  newIsEmpty: false,
};

/** One file's part of a diff. Names are bytes, without a prefix, and equal unless the file is renamed or copied. */
export interface Section {
  offset: number;
  format: "git" | "plain";
  status: Status;
  oldName: string;
  newName: string;
  /** A name in the headers that another tool might patch instead, such as the first of `diff -u old.txt new.txt`. */
  otherName?: string | undefined;
  prefixed: boolean;
  quoted: boolean;
  /** The headers end in CRLF. git never writes that, so an editor has put a CR on every line. */
  crlf: boolean;
  oldMode?: string | undefined;
  newMode?: string | undefined;
  /** What follows `index `. */
  index?: string | undefined;
  binary: boolean;
  body: Body;
}
