import type { Project } from "../../project.ts";
import { withYarn } from "../scripts.ts";
import { type Installation, installWith, type Manager } from "./manager.ts";
import { npm } from "./npm.ts";

// Yarn has a default registry of its own, and the worker is set up with npm's. A project's settings outrank these files.
const CLASSIC_REGISTRY = 'echo "registry \\"$(npm config get registry)\\"" >> ~/.yarnrc';
const REGISTRY =
  'grep -qs ^npmRegistryServer ~/.yarnrc.yml || echo "npmRegistryServer: $(npm config get registry)" >> ~/.yarnrc.yml';

export const yarn: Manager = {
  name: "yarn",
  lockfiles: ["yarn.lock"],
  settings: [".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn/**"],
  callScript: withYarn,
  everywhere: npm.everywhere,
  offline: ["YARN_NODE_LINKER=node-modules"],
  install({ lock, pinned }) {
    if (isClassic({ lock, pinned })) {
      const install = installWith("yarn", "yarn", pinned ? undefined : "1", lock ? "--frozen-lockfile" : "");
      return `${CLASSIC_REGISTRY}\n${lock ? fromMirror(install) : install}`;
    }
    const install = installWith(
      "yarn",
      "@yarnpkg/cli-dist",
      pinned ? undefined : "4",
      lock ? "--immutable" : "--no-immutable",
    );
    // With Plug'n'Play, the packages would stay in the home folder, which no later step sees.
    return `export YARN_NODE_LINKER=node-modules\n${REGISTRY}\n${install}`;
  },
};

function isClassic({ lock, pinned }: Installation): boolean {
  return pinned ? pinned.startsWith("1.") : !/^__metadata:/m.test(lock ?? "");
}

/** Such a project has no node_modules until bootstrap makes one, so its settings may not keep a runner out of there. */
export async function usesPlugAndPlay(project: Project): Promise<boolean> {
  if (isClassic({ lock: await project.read("yarn.lock"), pinned: undefined })) return false;
  return !/^nodeLinker:\s*["']?(node-modules|pnpm)/m.test(await project.read(".yarnrc.yml"));
}

/** Yarn 1 downloads from the addresses in its lockfile whatever the registry is, where npm would use the mirror. */
function fromMirror(install: string): string {
  return [
    "mv yarn.lock ~/yarn.lock",
    "registry=$(npm config get registry)",
    `sed -E 's#https?://registry[.](yarnpkg[.]com|npmjs[.]org)#'"\${registry%/}#" ~/yarn.lock > yarn.lock`,
    install,
    "mv ~/yarn.lock yarn.lock",
  ].join(" &&\n");
}
