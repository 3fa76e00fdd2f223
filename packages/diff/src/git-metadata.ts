import { type Cursor, excerpt } from "./cursor.ts";
import { unquote } from "./quoting.ts";
import { Refusal } from "./refusal.ts";
import type { Section, Status } from "./section.ts";

export const METADATA =
  /^(index|(?:old|new|new file|deleted file) mode|(?:dis)?similarity index|(?:rename|copy) (?:from|to)) /;
const MODE = /^(?:100644|100755|100664|120000|160000)$/;
const INDEX = /^[0-9a-f]{4,64}\.\.[0-9a-f]{4,64}(?: (?:100644|100755|100664|120000|160000))?$/;

/** The lines that a section holds all of or none of. */
const GROUPS: { status: Status; keys: string[] }[] = [
  { status: "added", keys: ["new file mode"] },
  { status: "deleted", keys: ["deleted file mode"] },
  { status: "renamed", keys: ["rename from", "rename to"] },
  { status: "copied", keys: ["copy from", "copy to"] },
  { status: "modified", keys: ["old mode", "new mode"] },
];

export interface Metadata extends Pick<Section, "status" | "oldMode" | "newMode" | "index"> {
  moved: [string, string] | undefined;
}

/** Reads the lines between `diff --git`, which is at `offset`, and the file's content. */
export function readMetadata(cursor: Cursor, offset: number): Metadata {
  const fields = readFields(cursor);
  const status = statusOf(fields, offset);
  const index = fields.get("index");
  const keptMode = index?.split(" ")[1];
  const oldMode = fields.get("old mode") ?? fields.get("deleted file mode");
  const newMode = fields.get("new mode") ?? fields.get("new file mode");
  if (keptMode && (oldMode ?? newMode)) throw new Refusal(offset, "both the index line and a mode line give a mode");
  if (oldMode && newMode && typeOf(oldMode) !== typeOf(newMode)) {
    throw new Refusal(offset, "a mode line cannot turn a file, a link or a submodule into another of these");
  }
  const from = fields.get("rename from") ?? fields.get("copy from");
  const to = fields.get("rename to") ?? fields.get("copy to");
  if (from !== undefined && from === to) throw new Refusal(offset, "a file is renamed or copied to itself");
  const moved: Metadata["moved"] = from === undefined || to === undefined ? undefined : [from, to];
  return { status, oldMode: oldMode ?? keptMode, newMode: newMode ?? keptMode, index, moved };
}

/** A file, a link or a submodule. */
export function typeOf(mode: string | undefined): string | undefined {
  return mode?.slice(0, 2);
}

function readFields(cursor: Cursor): Map<string, string> {
  const fields = new Map<string, string>();
  for (;;) {
    const key = METADATA.exec(cursor.peek())?.[1];
    if (key === undefined) return fields;
    const { offset } = cursor;
    if (fields.has(key)) throw new Refusal(offset, `a second "${key}" line for one file`);
    fields.set(key, readValue(key, cursor.take().slice(key.length + 1), offset));
  }
}

function readValue(key: string, text: string, offset: number): string {
  if (key.endsWith("from") || key.endsWith("to")) return unquote(text, offset);
  const pattern = key === "index" ? INDEX : key.endsWith("mode") ? MODE : /^\d{1,3}%$/;
  if (!pattern.test(text.trimEnd())) throw new Refusal(offset, `${excerpt(text)} is not a valid ${key}`);
  return text.trimEnd();
}

function statusOf(fields: Map<string, string>, offset: number): Status {
  let found: Status | undefined;
  for (const { status, keys } of GROUPS) {
    if (!keys.some((key) => fields.has(key))) continue;
    const missing = keys.find((key) => !fields.has(key));
    if (missing) throw new Refusal(offset, `this file's header lacks its "${missing}" line`);
    if (found && (status !== "modified" || found === "added" || found === "deleted")) {
      throw new Refusal(offset, `this file's header says both that it is ${found} and that it is ${status}`);
    }
    found ??= status;
  }
  return found ?? "modified";
}
