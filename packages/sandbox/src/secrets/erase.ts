import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, rmSync, writeSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { spansIn, spellingsOf } from "./spellings.ts";

const CHUNK_BYTES = 2 ** 20;
const TURN_MS = 10;

/**
 * Takes secrets out of a folder that a sandbox has kept. In a file they are overwritten with as many `*`, so that
 * nothing moves; what holds one in its name or its link goes whole. Returns the paths that it altered, but for those.
 */
export async function eraseSecrets(folder: string, secrets: readonly string[]): Promise<string[]> {
  const spellings = secrets.flatMap(spellingsOf);
  const overlap = spellings.reduce((longest, { length }) => Math.max(longest, length), 0);
  const buffer = Buffer.alloc(CHUNK_BYTES + overlap);
  const holdsOne = (bytes: Buffer): boolean => spellings.some((spelling) => bytes.includes(spelling));
  const root = Buffer.from(`${folder}/`);
  const altered: string[] = [];
  let turnStartedAt = performance.now();
  const letOthersRun = async (): Promise<void> => {
    if (performance.now() - turnStartedAt < TURN_MS) return;
    await setImmediate();
    turnStartedAt = performance.now();
  };

  const overwrite = async (path: Buffer, size: number): Promise<boolean> => {
    const file = openSync(path, "r");
    const spans: [number, number][] = [];
    try {
      for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
        const bytes = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, offset));
        for (const [start, end] of spansIn(bytes, spellings)) spans.push([offset + start, end - start]);
        await letOthersRun();
      }
    } finally {
      closeSync(file);
    }
    if (spans.length > 0) writeStars(path, spans);
    return spans.length > 0;
  };

  const pending = [root];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    for (const name of readdirSync(parent, "buffer")) {
      const path = Buffer.concat([parent, name]);
      const relative = path.subarray(root.length);
      const stats = lstatSync(path);
      if (holdsOne(relative) || (stats.isSymbolicLink() && holdsOne(readlinkSync(path, "buffer")))) {
        rmSync(path, { recursive: true });
      } else if (stats.isDirectory()) pending.push(Buffer.concat([path, Buffer.from("/")]));
      else if (stats.isFile() && (await overwrite(path, stats.size))) altered.push(relative.toString());
    }
    await letOthersRun();
  }
  return altered.sort();
}

/** Only a file that holds a secret is opened to write, since that fails for a program that is running. */
function writeStars(path: Buffer, spans: [position: number, length: number][]): void {
  const file = openSync(path, "r+");
  try {
    for (const [position, length] of spans) writeSync(file, "*".repeat(length), position);
  } finally {
    closeSync(file);
  }
}
