import { createHash } from "node:crypto";

interface TreeEntry {
  name: string;
  mode: string;
  hash: string;
}

/** The hash that git gives a tree with these entries. Gitea and GitLab list a commit's tree, but do not name it. */
export function treeHash(entries: TreeEntry[]): string {
  // git sorts a folder as if its name ended with a slash.
  const sortKey = ({ name, mode }: TreeEntry): Buffer => Buffer.from(Number(mode) === 40_000 ? `${name}/` : name);
  const body = Buffer.concat(
    entries
      .toSorted((one, other) => Buffer.compare(sortKey(one), sortKey(other)))
      .flatMap(({ name, mode, hash }) => [Buffer.from(`${Number(mode)} ${name}\0`), Buffer.from(hash, "hex")]),
  );
  return createHash("sha1").update(`tree ${body.length}\0`).update(body).digest("hex");
}
