import { copyFileSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { orUndefined } from "../if-present.ts";
import type { HostView, View } from "./host-view.ts";
import { NO_MAVEN_SETTINGS } from "./maven-settings.ts";
import { IDENTITY_FILES } from "./system-folders.ts";

export const COREPACK_IN_HOME = ".cache/node/corepack";

/**
 * Makes one command's home, /tmp and /dev/shm. They are on disk, where the disk limit counts them, and new each time,
 * so that a command behaves alike whether the one before it ran or came from a cache.
 */
export function makePrivateFolders(parent: string, view: View, { corepack, mirrors }: HostView): string {
  const folder = mkdtempSync(join(parent, "run-"));
  for (const name of ["home", "tmp", "shm"]) mkdirSync(join(folder, name));
  const settings = { ...mirrors, ...view.files };
  for (const path of Object.keys(settings)) mkdirSync(dirname(join(folder, path)), { recursive: true });
  const files = {
    ...IDENTITY_FILES,
    empty: "",
    "empty.xml": NO_MAVEN_SETTINGS,
    "home/.npmrc": view.npmrc,
    ...settings,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  if (corepack.entries.length > 0) {
    const cache = join(folder, "home", COREPACK_IN_HOME);
    mkdirSync(cache, { recursive: true });
    orUndefined(() => copyFileSync(join(corepack.folder, "lastKnownGood.json"), join(cache, "lastKnownGood.json")));
  }
  return folder;
}
