import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

type Content = string | Uint8Array;

async function viaDraft(path: string, content: Content, mode: number, publish: typeof rename): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, content, { mode, flag: "wx", flush: true });
    await publish(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Replaces a file so that a reader, or a crash, sees the old content or the new and nothing between. */
export function writeAtomically(path: string, content: Content, mode = 0o644): Promise<void> {
  return viaDraft(path, content, mode, rename);
}

/** The text of a secret file, which is made if it is absent. Processes that race all get the winner's. */
export async function createOnce(path: string, make: () => string): Promise<string> {
  const unless = (code: string) => (error: NodeJS.ErrnoException) => {
    if (error.code !== code) throw error;
  };
  const existing = await readFile(path, "utf8").catch(unless("ENOENT"));
  if (typeof existing === "string") return existing;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await viaDraft(path, make(), 0o600, link).catch(unless("EEXIST"));
  return readFile(path, "utf8");
}
