import { withYarn } from "../scripts.ts";
import { installWith, type Manager } from "./manager.ts";
import { npm } from "./npm.ts";

export const yarn: Manager = {
  name: "yarn",
  lockfiles: ["yarn.lock"],
  settings: [".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn/**"],
  callScript: withYarn,
  everywhere: npm.everywhere,
  offline: ["YARN_NODE_LINKER=node-modules"],
  install({ lock, pinned }) {
    const isClassic = pinned ? pinned.startsWith("1.") : !/^__metadata:/m.test(lock ?? "");
    if (isClassic) {
      const install = installWith("yarn", "yarn", pinned ? undefined : "1", lock ? "--frozen-lockfile" : "");
      return lock ? fromMirror(install) : install;
    }
    const install = installWith(
      "yarn",
      "@yarnpkg/cli-dist",
      pinned ? undefined : "4",
      lock ? "--immutable" : "--no-immutable",
    );
    // With Plug'n'Play, the packages would stay in the home folder, which no later step sees.
    return `export YARN_NODE_LINKER=node-modules\n${install}`;
  },
};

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
