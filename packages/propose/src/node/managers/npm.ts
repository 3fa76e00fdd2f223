import { quoted } from "../../shell.ts";
import { withNpm } from "../scripts.ts";
import type { Manager } from "./manager.ts";

export const npm: Manager = {
  name: "npm",
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
  settings: [".npmrc"],
  install: ({ lock }) => `npm ${lock === undefined ? "install --no-package-lock" : "ci"} --no-audit --no-fund`,
  callScript: withNpm,
  // npm goes by the order of its flags, and not by the workspaces' dependencies.
  everywhere: (script, known) =>
    `npm run ${script} --if-present ${known.map((folder) => `-w ${quoted(folder)}`).join(" ")}`,
};
