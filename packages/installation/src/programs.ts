import { delimiter, isAbsolute } from "node:path";
import which from "which";
import { toolsFolder } from "./folders.ts";

/** A program on PATH or, failing that, one that `npm run setup` installed. */
export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  // A relative entry would find a program in whatever repository the user stands in.
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), toolsFolder(env)];
  return which.sync(name, { path: folders.join(delimiter), nothrow: true }) ?? undefined;
}
