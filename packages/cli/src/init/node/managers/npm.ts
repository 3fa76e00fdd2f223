import type { Manager } from "./manager.ts";

export const npm: Manager = {
  name: "npm",
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
  settings: [".npmrc"],
  install: ({ lock }) => `npm ${lock === undefined ? "install --no-package-lock" : "ci"} --no-audit --no-fund`,
};
