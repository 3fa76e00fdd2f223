// Group commits. A batch of envelopes is one JSON Lines file, synced once and hard-linked under each review's name.
// A review's envelope is the line with its name, in the file with its name. A line whose name was taken is never read.
import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Envelopes, NamedEnvelope } from "../driver.ts";
import { DamageError } from "../errors.ts";
import type { Disk } from "./disk.ts";
import { linkIfAbsent } from "./objects.ts";

/** Reading one envelope reads its whole pack, so a larger pack saves syncs at every reader's cost. */
const PACK_BYTES = 256 * 1024;
/** A file's time comes from a coarser clock than the caller's, and is older than its name by one sync. */
const CLOCK_SLACK_MS = 60_000;
const PACK_FILE = /^([0-9a-f]{64})\.jsonl$/;

const lineStart = (name: string): string => `{"name":"${name}","envelope":`;
const NAME_AT = '{"name":"'.length;
const ENVELOPE_AT = lineStart("0".repeat(64)).length;
const LINE_END = Buffer.from("}\n");

export function packedEnvelopes(disk: Disk): Envelopes {
  const pathOf = (folder: string, name: string): string => `${folder}/${name}.jsonl`;
  // A pack is small and mostly fresh in the page cache, so four trips through the thread pool cost more than the read.
  const readPack = (path: string): Map<string, Buffer> => unpack(readFileSync(disk.at(path)));
  const damage = (path: string): DamageError => new DamageError(`${disk.at(path)} is damaged: it lacks its own line`);

  const commit = (folder: string, group: NamedEnvelope[]): Promise<boolean[]> =>
    disk.commit(folder, pack(group), (temporary) =>
      group.map(({ name }) => linkIfAbsent(temporary, disk.at(pathOf(folder, name)))),
    );

  return {
    create: (folder, envelopes) =>
      disk.guarded(async () => (await Promise.all(inGroups(envelopes).map((group) => commit(folder, group)))).flat()),

    read(folder, names) {
      const packs = new Map<bigint, Map<string, Buffer>>();
      const readOne = (name: string): Buffer | undefined => {
        const path = pathOf(folder, name);
        const inode = disk.stat(path)?.ino;
        if (inode === undefined) return undefined;
        const lines = packs.get(inode) ?? readPack(path);
        packs.set(inode, lines);
        const json = lines.get(name);
        if (!json) throw damage(path);
        return json;
      };
      return disk.guarded(async () => names.map(readOne));
    },

    // The pack's bytes go with its last name.
    remove: (folder, name) => disk.guarded(() => rm(disk.at(pathOf(folder, name)), { force: true })),

    async *scan(folder, { sinceMs = 0 }) {
      // A pack is read once. The start of each name in it is kept, to notice a name that is linked but has no line.
      const linesByInode = new Map<bigint, Set<number>>();
      const mark = (name: string): number => Number.parseInt(name.slice(0, 7), 16);
      try {
        for await (const file of disk.names(folder)) {
          const own = PACK_FILE.exec(file)?.[1];
          const stats = own && disk.stat(pathOf(folder, own));
          if (!stats || Number(stats.mtimeMs) < sinceMs - CLOCK_SLACK_MS) continue;
          if (!linesByInode.has(stats.ino)) {
            const lines = readPack(pathOf(folder, own));
            const linked = [...lines].filter(([name]) => disk.stat(pathOf(folder, name))?.ino === stats.ino);
            linesByInode.set(stats.ino, new Set([...lines.keys()].map(mark)));
            for (const [name, json] of linked) yield { name, json };
          }
          if (!linesByInode.get(stats.ino)?.has(mark(own))) yield damage(pathOf(folder, own));
          if (stats.nlink === 1n) linesByInode.delete(stats.ino);
        }
      } catch (error) {
        throw disk.failure(error);
      }
    },
  };
}

function inGroups(envelopes: readonly NamedEnvelope[]): NamedEnvelope[][] {
  const groups: NamedEnvelope[][] = [];
  let room = 0;
  for (const envelope of envelopes) {
    if (envelope.json.length > room) {
      groups.push([]);
      room = PACK_BYTES;
    }
    groups.at(-1)?.push(envelope);
    room -= envelope.json.length;
  }
  return groups;
}

function pack(envelopes: NamedEnvelope[]): Buffer {
  return Buffer.concat(envelopes.flatMap(({ name, json }) => [Buffer.from(lineStart(name)), json, LINE_END]));
}

/** Lines are cut at fixed places, not parsed: a reader mostly wants one of many. The first line of a name counts. */
function unpack(bytes: Buffer): Map<string, Buffer> {
  const lines = new Map<string, Buffer>();
  for (let start = 0, end = bytes.indexOf(10); end !== -1; start = end + 1, end = bytes.indexOf(10, start)) {
    const name = bytes.toString("latin1", start + NAME_AT, start + NAME_AT + 64);
    if (/^[0-9a-f]+$/.test(name) && !lines.has(name)) lines.set(name, bytes.subarray(start + ENVELOPE_AT, end - 1));
  }
  return lines;
}
