import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { errnoOf, InputError, messageOf } from "@veto/core";
import type { Io } from "./io.ts";

const CAUSES = new Map([
  ["ENOENT", "there is no such file"],
  ["ENAMETOOLONG", "there is no such file"],
  ["EISDIR", "it is a folder"],
]);

/** Reads a file, or stdin for `-`. It stops soon after `maxBytes`, so a longer result means that there is too much. */
export async function readInput(file: string, io: Io, maxBytes: number): Promise<Buffer> {
  if (file === "") throw new InputError("cannot read a file whose name is empty");
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    const stream = file === "-" ? io.stdin : createReadStream(resolve(io.cwd, file), { highWaterMark: 1 << 20 });
    for await (const chunk of stream) {
      chunks.push(Buffer.from(chunk));
      bytes += chunk.length;
      if (bytes > maxBytes) break;
    }
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${CAUSES.get(errnoOf(error) ?? "") ?? messageOf(error)}`, {
      cause: error,
    });
  }
  return Buffer.concat(chunks);
}
