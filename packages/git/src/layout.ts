import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Outranks every .gitattributes, so that a file is checked out, compared and patched as the bytes that git holds. */
const RAW_ATTRIBUTES = "* -text -ident -filter -working-tree-encoding !eol !diff !merge !whitespace\n";

/** Writes the few files that make `folder` a git directory, and any `others`. It takes a tenth of `git init`'s time. */
export function writeGitFolder(folder: string, head: string, bare: boolean, others: Record<string, string> = {}): void {
  for (const name of ["objects", "refs"]) mkdirSync(join(folder, name), { recursive: true });
  const config = `[core]\n\trepositoryformatversion = 0\n\tbare = ${bare}\n\tprotectNTFS = false\n`;
  for (const [name, text] of Object.entries({
    HEAD: `${head}\n`,
    config,
    "info/attributes": RAW_ATTRIBUTES,
    ...others,
  })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
