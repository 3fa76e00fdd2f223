import { closeSync, constants, openSync, unlinkSync } from "node:fs";
import { mkdtemp, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { system } from "../system.ts";

const BATCH = 16;

export interface Pipe {
  reader: number;
  writer: number;
}

const spare: Pipe[] = [];

/**
 * A real pipe. What Node gives a child is a socket, on which `echo > /dev/stderr` fails. Node has no call that makes
 * one, so they are made many at a time, by one mkfifo in `folder`.
 */
export async function takePipe(folder: string): Promise<Pipe> {
  for (;;) {
    const pipe = spare.pop();
    if (pipe) return pipe;
    const batch = await mkdtemp(join(folder, "pipes-"));
    const paths = Array.from({ length: BATCH }, (_, index) => join(batch, String(index)));
    // A command that is another user reopens its pipe as /dev/stderr. Nobody else can enter the folder.
    await system("mkfifo", "-m", "666", ...paths);
    for (const path of paths) {
      const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      spare.push({ reader, writer: openSync(path, constants.O_WRONLY) });
      unlinkSync(path);
    }
    await rmdir(batch);
  }
}

export function closePipe({ reader, writer }: Pipe): void {
  closeSync(reader);
  closeSync(writer);
}
