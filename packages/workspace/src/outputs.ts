import { createHash, randomUUID } from "node:crypto";
import { lstat, readdir, readFile, readlink } from "node:fs/promises";
import { join } from "node:path";
import type { Listing } from "./changes.ts";

/** Past these, a file counts as different after each build. */
const HASHED = { fileBytes: 16 * 2 ** 20, bytes: 256 * 2 ** 20 };
/** How a layer that was kept without overlays names what it removes. */
const REMOVED = ".veto-removed.v1";

/** What a step wrote, by content, so that a later step is held only to the files that it reads. */
export async function listOutputs(layer: string): Promise<Listing> {
  const listing = new Map<string, string>();
  const unique = randomUUID();
  let hashedBytes = 0;
  const describe = async (path: string): Promise<string> => {
    const file = join(layer, path);
    const status = await lstat(file);
    if (status.isDirectory()) return "d";
    if (!status.isFile()) return status.isSymbolicLink() ? `/${await readlink(file)}` : "/";
    const kind = status.mode & 0o100 ? "x" : "f";
    if (status.size > HASHED.fileBytes || hashedBytes > HASHED.bytes) return kind + unique;
    hashedBytes += status.size;
    const bytes = await readFile(file);
    if (path === REMOVED) for (const removed of bytes.toString().split("\0").slice(0, -1)) listing.set(removed, "/");
    return kind + createHash("sha256").update(bytes).digest("base64url");
  };
  const folders = [""];
  for (const folder of folders) {
    for (const name of await readdir(join(layer, folder))) {
      const path = join(folder, name);
      // A name that is not UTF-8 cannot be opened by this spelling.
      const text = await describe(path).catch(() => `/${unique}`);
      listing.set(path, text);
      if (text === "d") folders.push(path);
    }
  }
  return listing;
}
