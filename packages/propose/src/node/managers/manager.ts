import type { CallScript } from "../scripts.ts";

export interface Installation {
  /** The text of the lockfile, or undefined if none is committed. */
  lock: string | undefined;
  /** The version in package.json's `packageManager`. */
  pinned: string | undefined;
}

export interface Manager {
  name: string;
  lockfiles: string[];
  /** The other files that an install reads. */
  settings: string[];
  install(installation: Installation): string;
  callScript: CallScript;
  /** Runs a script in each workspace that has it. `known` are those that do now, each after those that it depends on. */
  everywhere(script: string, known: string[]): string;
  /** The variables that it needs in order to run a script with no network. Absent for one that the worker has. */
  offline?: string[];
}

const PINNED_VERSION = `$(node -p 'require("./package.json").packageManager.split(/[@+]/)[1]')`;

/**
 * Installs with a manager that the worker need not have, and leaves it in node_modules/.bin for the scripts that call
 * it. It is moved there last, since a manager may clear node_modules. A pinned version is read anew each time.
 */
export function installWith(program: string, source: string, version: string | undefined, args: string): string {
  return [
    `npm install --prefix ~/manager --no-audit --no-fund "${source}@${version ?? PINNED_VERSION}"`,
    `PATH="$HOME/manager/node_modules/.bin:$PATH" ${program} install ${args}`.trim(),
    "mkdir -p node_modules/.bin",
    "mv ~/manager node_modules/.manager",
    `ln -sf ../.manager/node_modules/.bin/${program} node_modules/.bin/`,
  ].join(" &&\n");
}
