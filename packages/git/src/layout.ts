import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const UNBORN = "ref: refs/heads/unborn";

/** Writes the few files that make `folder` a git directory, and any `others`. */
export function writeGitFolder(
  folder: string,
  head: string,
  bare: boolean,
  others: Record<string, string | Uint8Array> = {},
): void {
  for (const name of ["objects", "refs"]) mkdirSync(join(folder, name), { recursive: true });
  // A file has another inode and ctime in each sandbox, which git would take for an edit.
  const settings = [`bare = ${bare}`, "protectNTFS = false", "checkStat = minimal", "trustCtime = false"];
  const config = `[core]\n\trepositoryformatversion = 0\n${settings.map((setting) => `\t${setting}\n`).join("")}`;
  for (const [name, content] of Object.entries({ HEAD: `${head}\n`, config, ...others })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A git directory that reads the mirror's objects, but heeds .gitattributes and takes whatever git-lfs writes. */
export function writeSideGit({ objectsFolder }: { objectsFolder: string }, folder: string): string {
  writeGitFolder(folder, UNBORN, true, { "objects/info/alternates": `${objectsFolder}\n` });
  return `--git-dir=${folder}`;
}
