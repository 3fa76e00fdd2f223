// Reads and edits a tree that a command has had its way with. Nothing runs in it meanwhile, so a check still holds
// when it is acted on.
import type { Stats } from "node:fs";
import { chmod, lstat, mkdir, readdir, symlink, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { errnoOf } from "@veto/core";
import { fixedFolderOf, matcherOf } from "@veto/globs";
import type { Sandbox } from "../contract.ts";
import { removeTree } from "./remove.ts";

export type Entry = Parameters<Sandbox["write"]>[1];

const READ = 0o400;
const LIST = 0o500;
const EDIT = 0o700;

export async function statusOf(path: string): Promise<Stats | undefined> {
  try {
    return await lstat(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(errnoOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** The names along a path, or nothing if it leaves the tree. */
export function namesOf(path: string): string[] | undefined {
  const names = path.split("/").filter((name) => name !== "" && name !== ".");
  return path.startsWith("/") || path.includes("\0") || names.includes("..") ? undefined : names;
}

async function allow(path: string, status: Stats, bits: number): Promise<void> {
  if ((status.mode & bits) !== bits) await chmod(path, (status.mode & 0o777) | bits);
}

/** The folder at the end of `names`, if every step to it is a real folder. */
async function descend(root: string, names: string[], bits: number): Promise<string | undefined> {
  let folder = root;
  for (const name of names) {
    folder = join(folder, name);
    const status = await statusOf(folder);
    if (!status?.isDirectory()) return undefined;
    await allow(folder, status, bits);
  }
  return folder;
}

async function reach(root: string, path: string, bits: number): Promise<{ path: string; status: Stats } | undefined> {
  const names = namesOf(path) ?? [];
  const last = names.pop();
  const folder = last && (await descend(root, names, bits));
  const status = folder && (await statusOf(join(folder, last)));
  return status ? { path: join(folder, last), status } : undefined;
}

export async function holds(root: string, path: string): Promise<boolean> {
  return (await reach(root, path, 0)) !== undefined;
}

export async function locateFile(root: string, path: string): Promise<string | undefined> {
  const found = await reach(root, path, LIST);
  if (!found?.status.isFile()) return undefined;
  await allow(found.path, found.status, READ);
  return found.path;
}

export async function findFiles(root: string, pattern: string): Promise<string[]> {
  const glob = namesOf(pattern)?.join("/");
  if (!glob) return [];
  // A name such as `report[1].xml` is a path before it is a glob.
  const found = new Set((await reach(root, glob, LIST))?.status.isFile() ? [glob] : []);
  if (!/[*?[{(!\\]/.test(glob)) return [...found];
  const matches = matcherOf([glob]);
  const depth = /^!|\*\*/.test(glob) ? Number.POSITIVE_INFINITY : glob.split(/[/\\]/).length;
  const visit = async (folder: string | undefined, names: string[]): Promise<void> => {
    if (folder === undefined) return;
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = posix.join(...names, entry.name);
      if (entry.isFile() && matches(path)) found.add(path);
      if (entry.isDirectory() && names.length + 1 < depth) {
        await visit(await descend(folder, [entry.name], LIST), [...names, entry.name]);
      }
    }
  };
  const start = namesOf(fixedFolderOf(glob)) ?? [];
  await visit(await descend(root, start, LIST), start);
  return [...found].sort();
}

export async function removeEntry(root: string, path: string): Promise<void> {
  const found = await reach(root, path, EDIT);
  if (found) await removeTree(found.path);
}

/** A file or a link that stands where a folder is needed gives way to it. */
export async function writeEntry(root: string, path: string, entry: Entry): Promise<void> {
  const names = namesOf(path) ?? [];
  const last = names.pop();
  if (!last) throw new Error(`${JSON.stringify(path)} is not a path inside the tree`);
  let folder = root;
  for (const name of names) {
    const isFolder = await descend(folder, [name], EDIT);
    folder = join(folder, name);
    if (isFolder) continue;
    await removeTree(folder);
    await mkdir(folder);
  }
  const target = join(folder, last);
  await removeTree(target);
  if ("link" in entry) await symlink(entry.link, target);
  else await writeFile(target, entry.bytes, { flag: "wx", mode: entry.executable ? 0o755 : 0o644 });
}
