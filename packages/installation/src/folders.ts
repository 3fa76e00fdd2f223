import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** VETO_DATA, or the user's state folder. */
export function dataFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.VETO_DATA || join(env.XDG_STATE_HOME || join(homedir(), ".local/state"), "veto"));
}

/** Where `npm run setup` links the programs that it had to install. */
export function toolsFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.VETO_TOOLS || join(env.XDG_DATA_HOME || join(homedir(), ".local/share"), "veto/tools"), "bin");
}

/** The folder that holds `dist`, whether this code runs from the bundle or from its source. */
export function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  for (; !existsSync(join(folder, "dist/veto.js")); folder = dirname(folder)) {
    if (folder === dirname(folder)) throw new Error("Veto is not built: run `npm run setup` in its checkout");
  }
  return folder;
}
