import { existsSync } from "node:fs";
import { join } from "node:path";
import { Fault, localPathOf } from "@veto/core";
import { writeSideGit } from "./layout.ts";
import type { LfsPointer } from "./lfs-pointers.ts";
import type { Mirror } from "./mirror.ts";

/** Where the objects of some pointers lie, after an attempt to get them. */
export interface LfsObjects {
  pathOf(pointer: LfsPointer): string;
  /** Those that are not there, by the word of the repository itself. */
  absent: LfsPointer[];
  /** A clone holds only the objects that someone fetched into it, so its word does not count. */
  isClone: boolean;
}

export interface LfsSource {
  /** `lfs.url` of .lfsconfig. */
  url: string | undefined;
  /** The path of git-lfs. Asked for only when there is something to download. */
  program(): string;
  /** Gives an empty folder. */
  scratch(): string;
}

const NOT_ON_SERVER = /^\[([\da-f]{64})\] .*\[(?:404|410)\]/gm;

/** Objects of a local repository are read in place, and others are kept in the mirror. Throws a Fault. */
export async function obtainLfsObjects(
  mirror: Mirror,
  pointers: readonly LfsPointer[],
  source: LfsSource,
): Promise<LfsObjects> {
  const local = await localStorageOf(mirror);
  const within = (storage: string, { oid }: LfsPointer): string =>
    join(storage, "lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid);
  const pathOf = (pointer: LfsPointer): string =>
    local && existsSync(within(local.folder, pointer)) ? within(local.folder, pointer) : within(mirror.folder, pointer);
  const lacking = (): LfsPointer[] => pointers.filter((pointer) => pointer.size > 0 && !existsSync(pathOf(pointer)));
  if (local && source.url === undefined) return { pathOf, absent: lacking(), isClone: local.isClone };
  if (lacking().length === 0) return { pathOf, absent: [], isClone: false };

  const stderr = await download(mirror, lacking(), source);
  const refused = new Set(Array.from(stderr.matchAll(NOT_ON_SERVER), ([, oid]) => oid));
  const absent = lacking();
  if (absent.every(({ oid }) => refused.has(oid))) return { pathOf, absent, isClone: false };
  throw new Fault("repo_unreachable", `${mirror.repo}: its Git LFS files could not be fetched: ${causeIn(stderr)}`);
}

async function localStorageOf(mirror: Mirror): Promise<{ folder: string; isClone: boolean } | undefined> {
  const path = localPathOf(mirror.repo);
  if (path === undefined) return undefined;
  const gitDir = `--git-dir=${[join(path, ".git"), path].find(existsSync) ?? `${path}.git`}`;
  const folder = await mirror.git([gitDir, "rev-parse", "--path-format=absolute", "--git-common-dir"]);
  const remotes = await mirror.run([gitDir, "config", "--get-regexp", "^remote\\..*\\.url$"]);
  return { folder: folder.toString().replace(/\n$/, ""), isClone: remotes.exitCode === 0 };
}

/** git-lfs fetches all that a commit points to, so it is given one that holds just these pointers. */
async function download(mirror: Mirror, pointers: LfsPointer[], { url, program, scratch }: LfsSource): Promise<string> {
  const gitDir = writeSideGit(mirror, scratch());
  const hashFrom = async (args: string[], input: string): Promise<string> =>
    (await mirror.git([gitDir, ...args], { input })).toString().trim();
  const listing = [...new Set(pointers.map(({ hash }) => `100644 blob ${hash}\t${hash}\n`))].join("");
  const identity = ["-c", "user.name=Veto", "-c", "user.email=veto@veto.invalid"];
  const commit = await hashFrom([...identity, "commit-tree", await hashFrom(["mktree"], listing)], "Pointers");
  const settings = [
    `alias.lfs-program=!"$VETO_GIT_LFS"`,
    `remote.origin.url=${mirror.repo}`,
    `lfs.storage=${join(mirror.folder, "lfs")}`,
    ...["lfs.fetchinclude=", "lfs.fetchexclude=", "lfs.fetchrecentalways=false", "lfs.transfer.maxretries=2"],
    ...(url === undefined ? [] : [`lfs.url=${url}`]),
  ].flatMap((setting) => ["-c", setting]);
  const options = { credentials: true, variables: { VETO_GIT_LFS: program() } };
  return (await mirror.run([gitDir, ...settings, "lfs-program", "fetch", "origin", commit], options)).stderr;
}

/** Only these words are passed on, since the rest may hold a signed address or whatever a server chose to echo. */
function causeIn(stderr: string): string {
  const causes =
    /connection refused|no such host|i\/o timeout|certificate|(?:authentication|authorization) (?:required|error)|credentials for|object not found|rate limit|quota|budget|server error/i;
  const cause = causes.exec(stderr)?.[0].toLowerCase();
  if (cause === "credentials for") return "git has no credentials that the server accepts";
  return cause ? `git-lfs reports "${cause}"` : "run `git lfs fetch` in a clone on the worker to see why";
}
