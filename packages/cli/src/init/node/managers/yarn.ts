import { installWith, type Manager } from "./manager.ts";

export const yarn: Manager = {
  name: "yarn",
  lockfiles: ["yarn.lock"],
  settings: [".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn/**"],
  install({ lock, pinned }) {
    const isClassic = pinned ? pinned.startsWith("1.") : !/^__metadata:/m.test(lock ?? "");
    if (isClassic) return installWith("yarn", "yarn", pinned ? undefined : "1", lock ? "--frozen-lockfile" : "");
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
