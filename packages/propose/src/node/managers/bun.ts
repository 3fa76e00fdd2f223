import { withBun } from "../scripts.ts";
import { installWith, type Manager } from "./manager.ts";
import { npm } from "./npm.ts";

export const bun: Manager = {
  name: "bun",
  lockfiles: ["bun.lock", "bun.lockb"],
  settings: [".npmrc", "bunfig.toml", "patches/**"],
  callScript: withBun,
  everywhere: npm.everywhere,
  offline: [],
  install: ({ lock, pinned }) =>
    installWith("bun", "bun", pinned ? undefined : "1", lock === undefined ? "--no-save" : "--frozen-lockfile"),
};
