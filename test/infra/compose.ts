import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./programs.ts";

export function makeEnv(folder, ...args) {
  return run(join(ROOT, "infra/make-env.sh"), args, { cwd: folder });
}

export function addToEnv(folder, variables) {
  for (const [name, value] of Object.entries(variables)) appendFileSync(join(folder, ".env"), `${name}=${value}\n`);
}

/** `docker compose config`, with no settings but those of `.env` in `folder`. It needs no Docker engine. */
export function composeConfig(folder) {
  const args = ["--env-file", join(folder, ".env"), "--profile", "*", "config", "--format", "json"];
  return run("docker-compose", args, { env: { HOME: folder } });
}

export async function resolvedServices(folder) {
  const { code, stdout, stderr } = await composeConfig(folder);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout).services;
}
