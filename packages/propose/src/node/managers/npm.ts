import { quoted } from "../../shell.ts";
import { withNpm } from "../scripts.ts";
import type { Manager } from "./manager.ts";

export const npm: Manager = {
  name: "npm",
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
  settings: [".npmrc"],
  install: ({ lock }) => `npm ${lock === undefined ? "install --no-package-lock" : "ci"} --no-audit --no-fund`,
  callScript: withNpm,
  // npm ignores which workspaces depend on which. It goes on after a failure, so a later pass finds what one needed.
  everywhere(script, known) {
    const all = `npm run ${script} --if-present --workspaces`;
    if (known.length < 2) return all;
    const inOrder = `npm run ${script} --if-present ${known.map((folder) => `-w ${quoted(folder)}`).join(" ")}`;
    return `{ ${all} || { ${inOrder}; ${all}; }; }`;
  },
};
