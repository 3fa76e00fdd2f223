import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** The text of a secret file, which is made if it is absent. Processes that race all get the winner's. */
export async function createOnce(path: string, make: () => string): Promise<string> {
  if (!existsSync(path)) {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const temporary = `${path}.${randomUUID()}.tmp`;
    await writeFile(temporary, make(), { mode: 0o600, flag: "wx", flush: true })
      .then(() => link(temporary, path))
      .catch((error: NodeJS.ErrnoException) => error.code === "EEXIST" || Promise.reject(error))
      .finally(() => rm(temporary, { force: true }));
  }
  return readFile(path, "utf8");
}
