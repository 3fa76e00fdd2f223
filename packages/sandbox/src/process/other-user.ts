// A sandbox's user is normally the worker's own under another number. Under root it would own root's files.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { lchownSync, openSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { messageOf } from "@veto/core";
import { unavailable } from "../fault.ts";
import { textOf } from "../if-present.ts";
import { SYSTEM_PATH, system } from "../system.ts";
import { USER } from "../view/layout.ts";

/** The host's id of commands. No distribution gives it to an account, and a container's 65,536 ids include it. */
export const OTHER_USER = 65_533;
/** Root's files show as nobody's, as they do under any other worker. With an id, bwrap can reach them while it mounts. */
const ID_MAP = `${USER.id} ${OTHER_USER} 1\n65534 0 1\n`;
const HOLD = "echo 0 >/proc/sys/user/max_user_namespaces && echo && read -r _";
const CAP_SYS_ADMIN = 1n << 21n;
const ADVICE = "Start the worker as an ordinary user, as with `docker run --user 1000`";

let namespace: Promise<number> | undefined;

/** False for the root of a user namespace with no further ids, who is an ordinary user of the host. */
export function needsOtherUser(): boolean {
  if (process.getuid?.() !== 0) return false;
  const ranges = [...textOf("/proc/self/uid_map").matchAll(/(\d+) +(\d+) +(\d+)/g)].map((match) => match.map(Number));
  return ranges.some(([, first = 0, outside, count = 0]) => outside === 0 || first + count > OTHER_USER);
}

/** A descriptor of the user namespace in which this process's commands are the other user. */
export function openOtherUser(): Promise<number> {
  namespace ??= makeNamespace().catch((error: unknown) => {
    namespace = undefined;
    throw unavailable(`root cannot run commands as another user here: ${messageOf(error)}. ${ADVICE}`, error);
  });
  return namespace;
}

async function makeNamespace(): Promise<number> {
  const capabilities = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(textOf("/proc/self/status"))?.[1] ?? 0}`);
  if ((capabilities & CAP_SYS_ADMIN) === 0n) throw new Error("it lacks CAP_SYS_ADMIN");
  const holder = spawn("unshare", ["--user", "--keep-caps", "/bin/sh", "-c", HOLD], { env: { PATH: SYSTEM_PATH } });
  try {
    const complaint = text(holder.stderr);
    const isReady = await Promise.race([once(holder.stdout, "data"), once(holder, "close").then(() => false)]);
    if (!isReady) throw new Error((await complaint).trim());
    for (const map of ["uid_map", "gid_map"]) writeFileSync(`/proc/${holder.pid}/${map}`, ID_MAP);
    return openSync(`/proc/${holder.pid}/ns/user`, "r");
  } finally {
    holder.stdin.destroy();
  }
}

/** Gives a user all that is in a folder. No link is followed. */
export async function giveTree(folder: string, id = OTHER_USER): Promise<void> {
  await system("chown", "-RPh", `${id}:${id}`, `${folder}/.`);
}

/** For a folder that never changes. chown comes to the top last, so its owner says whether the rest is done. */
export async function giveLayer(folder: string): Promise<void> {
  if (statSync(folder).uid !== OTHER_USER) await giveTree(folder);
}

/** A folder that is not Veto's own, as a layer. Under root that is a copy at `spare`, since layers change hands. */
export async function borrowLayer(folder: string, spare: string): Promise<string> {
  if (!needsOtherUser()) return folder;
  await system("cp", "-a", "--no-preserve=ownership", "--reflink=auto", `${folder}/.`, spare);
  return spare;
}

/** For a few files, in less time than a process takes to start. */
export function giveSmallTree(folder: string): void {
  giveEntry(folder);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) giveSmallTree(join(folder, entry.name));
    else giveEntry(join(folder, entry.name));
  }
}

export function giveEntry(path: string): void {
  lchownSync(path, OTHER_USER, OTHER_USER);
}
