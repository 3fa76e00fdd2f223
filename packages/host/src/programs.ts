import { accessSync, constants } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { toolsFolder } from "./folders.ts";

/** A program on PATH or, failing that, one that `npm run setup` installed. */
export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  // A relative entry would find a program in whatever repository the user stands in.
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), toolsFolder(env)];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
