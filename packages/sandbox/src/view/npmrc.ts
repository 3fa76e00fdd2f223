import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "@veto/installation";
import { parse } from "ini";
import { orUndefined } from "../if-present.ts";
import { realPathOf } from "./layout.ts";

/** npm's global and user files, the weaker first. */
export function npmrcFiles(env: NodeJS.ProcessEnv, home: string): string[] {
  const node = findProgram("node", env) ?? process.execPath;
  const prefix = setting(env, "prefix") ?? dirname(dirname(realPathOf(node) ?? node));
  return [
    "/etc/npmrc",
    setting(env, "globalconfig") ?? join(prefix, "etc/npmrc"),
    setting(env, "userconfig") ?? join(home, ".npmrc"),
  ];
}

function setting(env: NodeJS.ProcessEnv, key: string): string | undefined {
  return env[`npm_config_${key}`] || env[`NPM_CONFIG_${key.toUpperCase()}`];
}

/** Every setting as npm would see it, credentials included. */
export function readNpmSettings(env: NodeJS.ProcessEnv, home: string): Map<string, string> {
  const settings = new Map<string, string>();
  for (const file of npmrcFiles(env, home)) {
    const text = new TextDecoder().decode(orUndefined(() => readFileSync(file)));
    for (const [key, value] of Object.entries<unknown>(parse(text))) {
      if (key === "ca" && Array.isArray(value)) settings.set(key, value.join("\n"));
      if (typeof value === "string" || typeof value === "boolean") settings.set(key, expand(String(value), env));
    }
  }
  for (const [name, value] of Object.entries(env)) {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    if (key && value) settings.set(key.toLowerCase().replace(/(?!^)_/g, "-"), value);
  }
  return settings;
}

/** A variable that is named like a secret stays unexpanded, since some registries take their token in the path. */
export function expand(value: string, env: NodeJS.ProcessEnv): string {
  return value.replace(/\$\{(\w+)\}/g, (whole, name: string) =>
    /token|secret|pass|key|auth/i.test(name) ? whole : (env[name] ?? whole),
  );
}
