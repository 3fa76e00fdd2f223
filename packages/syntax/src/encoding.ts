import { isUtf8 } from "node:buffer";

/** How a file's bytes became its text, so that an edited text can be written back with all else intact. */
export interface Encoding {
  name: "utf8" | "latin1" | "utf16le" | "utf16be";
  /** The byte order mark, which is no part of the text. */
  mark: Buffer;
}

export const UTF8: Encoding = { name: "utf8", mark: Buffer.alloc(0) };

const MARKED: Encoding[] = [
  { name: "utf8", mark: Buffer.from([0xef, 0xbb, 0xbf]) },
  { name: "utf16le", mark: Buffer.from([0xff, 0xfe]) },
  { name: "utf16be", mark: Buffer.from([0xfe, 0xff]) },
];

/** What is no valid Unicode is read as Latin-1, in which every byte is one character and so comes back unchanged. */
export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  const { name, mark } = MARKED.find(({ mark }) => mark.equals(bytes.subarray(0, mark.length))) ?? UTF8;
  const body = bytes.subarray(mark.length);
  const isValid = name === "utf8" ? isUtf8(body) : body.length % 2 === 0;
  const encoding: Encoding = { name: isValid ? name : "latin1", mark };
  if (encoding.name === "utf16be") return { text: Buffer.from(body).swap16().toString("utf16le"), encoding };
  return { text: body.toString(encoding.name), encoding };
}

export function encode(text: string, { name, mark }: Encoding): Buffer {
  return Buffer.concat([mark, name === "utf16be" ? Buffer.from(text, "utf16le").swap16() : Buffer.from(text, name)]);
}
