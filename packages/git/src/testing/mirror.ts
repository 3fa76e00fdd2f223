import { scratchFolder } from "../../../../test/support/scratch.ts";
import { createMirror, Mirror, Resolver } from "../index.ts";

/** A new mirror of `repo`. Each call of `resolve` is as a review of its own. */
export function mirrorOf(repo, env = { PATH: process.env.PATH }) {
  const mirror = new Mirror({ folder: scratchFolder(), repo, env });
  createMirror(mirror.folder);
  const resolve = async (...names) => (await new Resolver(mirror).commits(names)).map(({ hash }) => hash);
  return { mirror, resolve };
}
