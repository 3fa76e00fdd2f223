import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, rm, stat, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { InputError } from "@veto/core";
import { type JsonObject, MAX_DOCUMENT_BYTES, readObject } from "../python/json.ts";

/** The object that a file holds, or what is wrong with it. */
export type Reading = { object: JsonObject; error?: undefined } | { object?: undefined; error: string };

/** Undefined for anything but a regular file that can be read: a pipe in its place would never end. */
export async function readBytes(path: string): Promise<Buffer | undefined> {
  try {
    return (await stat(path)).isFile() ? await buffer(createReadStream(path, { end: MAX_DOCUMENT_BYTES })) : undefined;
  } catch {
    return undefined;
  }
}

export function toReading(bytes: Buffer | undefined, path: string): Reading {
  if (!bytes?.length) return { error: `${path} is missing, empty or unreadable` };
  try {
    return { object: readObject(bytes, path) };
  } catch (error) {
    if (error instanceof InputError) return { error: error.message };
    throw error;
  }
}

export async function readJsonFile(path: string): Promise<Reading> {
  return toReading(await readBytes(path), path);
}

/** Unlike write-file-atomic, it replaces a link and does not write through it: an agent may have left one there. */
export async function replaceFile(path: string, content: Buffer | string): Promise<void> {
  const temporary = `${path}.${randomUUID()}.tmp`;
  await writeFile(temporary, content, { mode: 0o644, flag: "wx", flush: true })
    .then(() => rename(temporary, path))
    .finally(() => rm(temporary, { force: true }));
}
